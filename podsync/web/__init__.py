"""The HTTP API and the operator's pages."""
