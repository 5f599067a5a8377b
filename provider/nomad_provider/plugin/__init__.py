"""Handshake, gRPC and wire encoding: the only package that imports grpc or protobuf."""
