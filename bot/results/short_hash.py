"""Short names for text that may hold anything."""

import hashlib


def digest(text: str, length: int = 12) -> str:
    """Stored records and comments hold these, so they must never change."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]
