import csv
import re

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import Gradebook, tokens
from grader.web.access import COOKIE
from tests.gradebook import tiny
from tests.web.site import STAFF, Visitor

VALUES = {"word": "confirm", "notebook": tiny.DOUBLE, "question": tiny.QUESTION, "id": 1}


def routes(site, *blueprints):
    """Every address of these parts of the site, so that a new page is tested too."""
    found = [
        (method, rule.build({name: VALUES[name] for name in rule.arguments})[1])
        for rule in site.app.url_map.iter_rules()
        if rule.endpoint.partition(".")[0] in blueprints
        for method in rule.methods & {"GET", "POST"}
    ]
    assert found
    return found


def visit(visitor, method, path):
    return visitor.post(path) if method == "POST" else visitor.get(path)


def test_a_stranger_gets_nothing_but_the_sign_in_page(site):
    site.student("ada").hand_in(tiny.work("ada"))
    stranger = Visitor(site)
    for method, path in routes(site, *site.app.blueprints.keys() - {"access"}):
        response = visit(stranger, method, path)
        assert response.status_code in (401, 403) or response.request.path == "/sign-in", path
        assert "ada" not in response.text.lower()


def test_a_student_is_kept_from_every_staff_page(site):
    ada = site.student("ada")
    for method, path in routes(site, *site.app.blueprints.keys() - {"access", "student", "api"}):
        assert visit(ada, method, path).status_code == 403, path


def test_a_student_sees_only_their_own_receipts_and_files(site):
    ada, bob = site.student("ada"), site.student("bob")
    id = ada.hand_in(tiny.work("ada"))
    assert ada.get(f"/receipts/{id}/file").data == tiny.work("ada")
    for path in (f"/receipts/{id}", f"/receipts/{id}/file", f"/receipts/{10**30}"):
        assert bob.get(path).status_code == 404
    assert bob.call(f"/{id}").status_code == 404
    assert "hw.ipynb" not in bob.get("/work").text


def test_every_form_is_refused_without_its_visitors_key(site):
    kim, ada = site.marker(), site.student("ada")
    for method, path in routes(site, *site.app.blueprints.keys() - {"api"}):
        visitor, other = (kim, ada) if path.startswith("/staff") else (ada, kim)
        for key in ("", "é", other.form_key()) if method == "POST" else ():
            response = visitor.post(path, form_key=key)
            assert (response.status_code, "another site" in response.text) == (403, True), path


def test_a_form_from_another_port_of_the_same_host_is_refused(site):
    kim = site.marker()
    form, headers = {"form_key": kim.form_key()}, {"Sec-Fetch-Site": "same-site"}
    assert kim.client.post(f"{STAFF}/finish", data=form, headers=headers).status_code == 403
    assert not site.grade_of("ada").notebook.released


def test_the_api_ignores_a_browsers_cookie(site):
    ada = site.student("ada")
    assert ada.client.post("/api/submissions", data=tiny.work("ada")).status_code == 401


def test_revoking_or_replacing_a_token_ends_its_session(site):
    ada, old_bob, bob = site.student("ada"), site.student("bob"), site.student("bob")
    tokens.revoke(site.book, tokens.User("student", "ada"))
    pages = [visitor.get("/work").request.path for visitor in (ada, old_bob, bob)]
    assert pages == ["/sign-in", "/sign-in", "/work"]
    assert ada.call(content=tiny.work("ada")).status_code == 401


def test_signing_out_ends_the_session_on_the_server(site):
    ada, thief = site.student("ada"), Visitor(site)
    thief.client.set_cookie(COOKIE, ada.client.get_cookie(COOKIE).value)
    assert thief.get("/work").request.path == "/work"
    ada.post("/sign-out")
    assert [each.get("/work").request.path for each in (ada, thief)] == ["/sign-in"] * 2


def test_a_markers_token_opens_marking_and_requests_and_nothing_else(site):
    site.student("ada").hand_in(tiny.work("ada", written="So."))
    lee, theirs = site.marker("lee", "marker"), {"marking", "requests", "hand_ins"}
    for method, path in routes(site, *site.app.blueprints.keys() - {"access", "api", *theirs}):
        assert (visit(lee, method, path).status_code == 403) == (path != "/staff/"), path
    for method, path in routes(site, *theirs):
        assert visit(lee, method, path).status_code != 403, path


def test_nothing_in_the_gradebook_opens_the_site(site):
    token = site.marker().token
    assert token not in "".join(site.book.sql.iterdump())
    stored = site.book.value("SELECT hash FROM tokens")
    assert Visitor(site).post("/sign-in", token=stored).status_code == 403


@pytest.mark.parametrize(
    "wanted, reached",
    [("/receipts/1", "/receipts/1"), ("//example.org", "/"), ("/\\example.org", "/")],
)
def test_signing_in_leads_only_to_a_page_of_this_site(site, wanted, reached):
    token = site.student("ada").token
    assert Visitor(site).post(f"/sign-in?next={wanted}", token=f" {token}\n").location == reached


def test_pages_allow_no_inline_script_and_the_cookie_is_hidden_from_scripts(site):
    response = Visitor(site).client.get("/sign-in", base_url="https://localhost")
    assert "script-src 'self';" in response.headers["Content-Security-Policy"]
    assert re.search("Secure; HttpOnly.*SameSite=Lax", response.headers["Set-Cookie"])


def test_tokens_from_a_roster_are_issued_once_each(tmp_path, monkeypatch):
    def run(arguments):
        return CliRunner().invoke(main, ["tokens", *arguments.split()], catch_exceptions=False)

    def issued(name):
        rows = csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines())
        return {row["name"]: row["token"] for row in rows}

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("id,name\nada,Ada\nbob,=1+1\n")
    (tmp_path / "b.csv").write_text("id,name\nada,Ada\ncy,Cy\n")
    run("roster a.csv --to first.csv")
    assert "must be a new file" in run("roster b.csv --to first.csv").output
    assert "Revoked" in run("revoke ada").output
    assert "bob has left the roster" in run("roster b.csv --to second.csv").output
    assert (list(issued("first.csv")), list(issued("second.csv"))) == (["Ada", "'=1+1"], ["Cy"])
    assert "no student 'zed'" in run("issue zed").output
    kim = run("issue --staff kim").output.strip()
    assert run("list").output.split() == ["staff", "kim", "student", "bob", "student", "cy"]
    with Gradebook(tmp_path / "grading") as book:
        assert tokens.holder(book, issued("first.csv")["Ada"]) is None
        assert tokens.holder(book, issued("second.csv")["Cy"]) == tokens.User("student", "cy")
        assert tokens.holder(book, kim) == tokens.User("staff", "kim")
