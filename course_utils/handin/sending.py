"""Send a notebook to the course's site, and confirm only what the site stored."""

import getpass
import hashlib
import json
import os
import re
import ssl
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from course_utils.handin.saved import NotHandedIn

TIMEOUT = 30  # seconds of silence
MOST_MB = 20  # the site's limit
THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
TOO_LARGE = (
    f"The limit is {MOST_MB} MB. Choose Edit > Clear Outputs of All Cells, or paste smaller "
    "photographs, then run submit() again."
)


class Site:
    """The course's site, with the student's token for it.

    address: any of its pages, as copied from the browser, or just its host name.
    """

    def __init__(self, address: object) -> None:
        self.address = _origin(str(address).strip())
        self._token = _ask_for_token()
        is_local = urlsplit(self.address).hostname in THIS_MACHINE
        self._opener = build_opener(ProxyHandler({} if is_local else None))

    def send(self, name: str, content: bytes) -> str:
        """Upload a file, ask the student any question that the site has, and give the receipt."""
        if self._token.encode() in content:
            raise NotHandedIn(
                "Your token is written in the notebook. Delete it from every cell and output, "
                "then run submit() again: it will ask for the token."
            )
        if len(content) > MOST_MB * 2**20:
            raise NotHandedIn(f"The file has {len(content) / 2**20:.0f} MB. {TOO_LARGE}")
        receipt = self._post(f"?{urlencode({'name': name, 'ask': 1})}", content)
        if (receipt["size"], receipt["sha256"]) != (
            len(content),
            hashlib.sha256(content).hexdigest(),
        ):
            raise NotHandedIn("What the site stored differs from your file. Run submit() again.")
        page = f"{self.address}/receipts/{receipt['id']}"
        if question := receipt.get("question"):
            agreed = _agrees(question)
            receipt = self._post(f"/{receipt['id']}/{'confirm' if agreed else 'decline'}", b"")
            if not agreed:
                raise NotHandedIn(f"{receipt['standing']} To change your mind, go to {page}")
        return (
            f"Handed in: {receipt['notebook']}, for {receipt['student']}. "
            f"{receipt.get('standing', '')}\n"
            f"  received  {receipt['received']}\n"
            f"  size      {receipt['size']:,} bytes\n"
            f"  SHA-256   {receipt['sha256']}\n"
            f"  receipt   {page}"
        )

    def _post(self, path: str, body: bytes) -> dict[str, Any]:
        headers = {"Content-Type": "application/octet-stream"}
        request = Request(f"{self.address}/api/submissions{path}", body, headers)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with self._opener.open(request, timeout=TIMEOUT) as response:
                receipt = json.load(response)
        except HTTPError as refusal:
            raise NotHandedIn(self._reason(refusal)) from None
        except (OSError, HTTPException) as problem:
            raise NotHandedIn(self._silence(getattr(problem, "reason", problem))) from None
        except ValueError:
            receipt = None
        if not (isinstance(receipt, dict) and {"id", "size", "sha256"} <= receipt.keys()):
            raise NotHandedIn(f"{self.address} is not your course's site. Check the address.")
        return receipt

    def _reason(self, refusal: HTTPError) -> str:
        try:
            return json.load(refusal)["error"]
        except (OSError, ValueError, KeyError, TypeError):  # a proxy's page, or another site
            if refusal.code == 413:
                return TOO_LARGE
            cause = "is down" if refusal.code >= 500 else "is not your course's site"
            return f"{self.address} {cause}: it answered {refusal.code} {refusal.reason}."

    def _silence(self, cause: object) -> str:
        if isinstance(cause, TimeoutError):
            cause = f"it said nothing for {TIMEOUT} seconds, so the file may or may not be there"
        elif isinstance(cause, ssl.SSLCertVerificationError):
            cause = "its certificate cannot be trusted, so your token was not sent"
        return (
            f"No receipt came from {self.address} ({cause}). "
            "Check the address and your connection, then try again: sending twice does no harm."
        )


def _origin(address: str) -> str:
    if address.lower().endswith(".ipynb") and "://" not in address:
        raise NotHandedIn(f'That is a file, not a site. Write: submit(file="{address}")')
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        host, _ = parts.hostname, parts.port  # the port is checked as it is read
    except ValueError:
        host = None
    if not host or " " in host:
        raise NotHandedIn(f"{address!r} is no address. It looks like https://course.example.edu")
    if parts.scheme != "https" and not (host in THIS_MACHINE and parts.scheme == "http"):
        raise NotHandedIn("The site's address must start with https://, to protect your token.")
    return f"{parts.scheme}://{parts.netloc}"


def _ask_for_token() -> str:
    try:
        token = (os.environ.get("COURSE_TOKEN") or getpass.getpass("Your token: ")).strip()
    except (NotImplementedError, EOFError):
        raise NotHandedIn("Nobody can be asked for a token here. Set COURSE_TOKEN.") from None
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,}", token):
        raise NotHandedIn("That is not a token. Paste the whole of the one that you were given.")
    return token


def _agrees(question: str) -> bool:
    """Only a yes counts, so that Run All with nobody there changes no grade."""
    print(question, flush=True)
    try:
        return input("Type yes or no: ").strip().lower() in ("y", "yes")
    except (NotImplementedError, EOFError, KeyboardInterrupt):
        return False
