"""News that is pushed: WebSub and Podping in, webhooks out."""
