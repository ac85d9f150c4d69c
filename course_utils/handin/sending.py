"""Send a notebook to the course's site, and confirm only what the site stored."""

import getpass
import hashlib
import json
import os
import re
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from course_utils.handin.saved import NotHandedIn

TIMEOUT = 60  # seconds
THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def send(address: str, name: str, content: bytes) -> str:
    """Upload `content` and return the receipt, as text."""
    address = address.strip().rstrip("/")
    local = _is_local(address)
    token = _token()
    if token.encode() in content:
        raise NotHandedIn(
            "Your token is written in the notebook. Delete it from every cell and output, "
            "then run submit() again: it will ask for the token."
        )
    request = Request(
        f"{address}/api/submissions?{urlencode({'name': name})}",
        data=content,
        headers={"Content-Type": "application/octet-stream"},
    )
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        opener = build_opener(ProxyHandler({} if local else None))
        with opener.open(request, timeout=TIMEOUT) as response:
            return _confirmation(json.load(response), content, address)
    except HTTPError as refusal:
        raise NotHandedIn(_reason(refusal, address)) from None
    except (OSError, HTTPException, ValueError, KeyError, TypeError) as problem:
        raise NotHandedIn(
            f"No receipt came from {address} ({getattr(problem, 'reason', problem)}). "
            "Check the address and your connection, then try again: sending twice does no harm."
        ) from None


def _is_local(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    local = parts.hostname in THIS_MACHINE
    if parts.scheme != "https" and not (local and parts.scheme == "http"):
        raise NotHandedIn("The site's address must start with https://, to protect your token.")
    return local


def _token() -> str:
    try:
        token = (os.environ.get("COURSE_TOKEN") or getpass.getpass("Your token: ")).strip()
    except (NotImplementedError, EOFError):
        raise NotHandedIn("Nobody can be asked for a token here. Set COURSE_TOKEN.") from None
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,}", token):
        raise NotHandedIn("That is not a token. Paste the whole of the one that you were given.")
    return token


def _reason(refusal: HTTPError, address: str) -> str:
    try:
        return json.load(refusal)["error"]
    except (OSError, ValueError, KeyError, TypeError):  # a proxy's page, or another site
        return f"{address} answered {refusal.code} {refusal.reason}."


def _confirmation(receipt: dict[str, Any], content: bytes, address: str) -> str:
    if (receipt["size"], receipt["sha256"]) != (len(content), hashlib.sha256(content).hexdigest()):
        raise NotHandedIn("What the site stored differs from your file. Run submit() again.")
    return (
        f"Handed in: {receipt['notebook']}, for {receipt['student']}.\n"
        f"  received  {receipt['received']}{' (after the deadline)' if receipt['late'] else ''}\n"
        f"  size      {receipt['size']:,} bytes\n"
        f"  SHA-256   {receipt['sha256']}\n"
        f"  receipt   {address}/receipts/{receipt['id']}"
    )
