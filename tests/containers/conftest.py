def pytest_configure(config):
    config.addinivalue_line("markers", "docker: needs a Docker engine; run by `make test-containers`")
