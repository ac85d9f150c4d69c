"""Compare people's names and columns' headings, however an LMS has spelt them."""

import re
import unicodedata

# Headings, squashed. The first id that a file has is its students' id.
IDS = (
    *("id", "studentid", "sid", "studentnumber", "studentno", "idnumber", "userid", "identifier"),
    *("username", "login", "netid", "user", "orgdefinedid", "sisuserid", "sisloginid"),
)
EMAILS = ("email", "emailaddress", "mail")
NAMES = ("name", "fullname", "studentname", "student")
GIVEN_NAMES = ("firstname", "givenname", "forename", "first")
FAMILY_NAMES = ("lastname", "familyname", "surname", "last")
IDENTIFYING = {*IDS, *EMAILS, *NAMES, *GIVEN_NAMES, *FAMILY_NAMES}


def squash(text: str) -> str:
    """Only the letters and digits, in lower case, which is all that every LMS keeps of a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def spellings(name: str) -> set[str]:
    """A name squashed in each order: "Mary Ann Obi" gives "maryannobi", "obimaryann" and so on."""
    words = re.split(r"[\s,]+", name)[:12]
    return {squash("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}
