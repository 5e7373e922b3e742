FROM python:3.11-slim-bookworm

WORKDIR /src
COPY . .
RUN pip install --no-cache-dir -c constraints.txt .
COPY scripts/container_reverie.sh /usr/local/bin/reverie

ENV HOME=/home/reverie NUMBA_CACHE_DIR=/home/reverie/numba REVERIE_HOME=/state PYTHONUNBUFFERED=1

# Compiling the solvers now makes every start quick. numba compiles again on another processor, so its
# cache stays writable, whatever --user is given. A new volume at /state takes this folder's owner.
RUN groupadd --gid 10001 reverie \
    && useradd --uid 10001 --gid 10001 --create-home reverie \
    && python -c "from reverie_server.transport.warm_up import compile_everything; compile_everything()" \
    && chmod -R a+rwX /home/reverie \
    && chmod 755 /usr/local/bin/reverie \
    && install -d -o reverie -g reverie /state

USER 10001:10001
WORKDIR /home/reverie
EXPOSE 50051 8080

# This refuses to start without a token and TLS; docker-compose.yml passes --trusted-network instead.
CMD ["reverie", "serve", "--host", "0.0.0.0"]
