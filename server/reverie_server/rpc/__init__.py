"""The service, over gRPC."""
