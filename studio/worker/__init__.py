"""The process that runs user code. It imports only the standard library, pydantic and the SDK."""
