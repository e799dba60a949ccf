"""The stated limits. Imports nothing, so that the relay's fast path can use it."""

MEBIBYTE = 1024 * 1024

MESSAGE_BYTES = 64 * MEBIBYTE
PROMPT_BYTES = MEBIBYTE
IMAGE_BYTES = 5 * MEBIBYTE
PARSED_FILE_BYTES = 2 * MEBIBYTE
PAGE_SIZE = 500
ATTEMPTS = 4
