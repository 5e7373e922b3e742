"""The server process, which offers the service over gRPC and HTTP."""
