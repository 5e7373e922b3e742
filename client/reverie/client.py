"""The calls, over gRPC."""

import asyncio
from collections.abc import AsyncGenerator, Generator
from typing import Any, Self

import grpc

from reverie.calls import Api
from reverie.exchange import Awaiting, Send, Stream
from reverie.remote import Remote


class Client(Remote, Api):
    """A connection to a Reverie service. Safe to share among threads."""

    def close(self) -> None:
        self._closed = True
        if self._stub:
            self._channel.close()

    def _call(self, send: Send) -> Any:
        try:
            return self._start(send, grpc)
        except grpc.RpcError as error:
            raise self._translated(error) from None

    def _stream(self, stream: Stream) -> Generator[Any, None, None]:
        responses = self._start(stream, grpc)
        try:
            yield from responses
        except grpc.RpcError as error:
            raise self._translated(error) from None
        finally:
            responses.cancel()


class AsyncClient(Remote, Awaiting):
    """The same calls for asyncio: await each, or use `async for` where Client's gives an iterator.

    It belongs to the event loop that makes its first call.
    """

    async def close(self) -> None:
        """Release connections."""
        self._closed = True
        if self._stub:
            await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _call(self, send: Send) -> Any:
        try:
            return await self._start(send, grpc.aio)
        except (grpc.RpcError, asyncio.CancelledError) as error:
            raise self._failure(error) from None

    async def _stream(self, stream: Stream) -> AsyncGenerator[Any, None]:
        responses = self._start(stream, grpc.aio)
        try:
            async for response in responses:
                yield response
        except (grpc.RpcError, asyncio.CancelledError) as error:
            raise self._failure(error) from None
        finally:
            responses.cancel()

    def _failure(self, error: BaseException) -> BaseException:
        if isinstance(error, grpc.RpcError):
            return self._translated(error)
        # Closing a channel cancels its calls, which is not the same as the caller's cancelling its task.
        if (task := asyncio.current_task()) and not task.cancelling():
            self._check_open()
        return error
