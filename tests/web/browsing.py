"""Visitors in Chromium."""

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


def signed_in(browser, server, token, complaints, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(60_000)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.goto(server.address)
    page.get_by_label("Token").fill(token)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def hand_in(page, content):
    file = {"name": "hw.ipynb", "mimeType": "application/json", "buffer": content}
    page.get_by_label("Your notebook", exact=True).set_input_files(file)
    page.get_by_role("button", name="Hand in").click()
    page.get_by_role("heading", name="Public checks").wait_for()
