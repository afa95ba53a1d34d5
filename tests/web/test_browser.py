"""Whole visits in Chromium, from the link to the label."""

import csv
import re
import time
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.making import agent, store, trajectory, user
from tests.waiting import PATIENCE_SECONDS
from tests.web.proxy import Proxy, program
from tests.web.serving import Server, labelling_link, make_project

pytestmark = pytest.mark.slow

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = PATIENCE_SECONDS * 1000


class Person:
    """Somebody with a browser of their own."""

    def __init__(self, browser, link):
        self.requests = []
        self.complaints = []
        self.sockets = []
        self.context = browser.new_context(
            viewport={"width": 1000, "height": 640}, ignore_https_errors=True
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("request", self.requests.append)
        self.page = self.context.new_page()
        self.page.on("websocket", lambda socket: self.sockets.append(socket.url))
        self.page.on("pageerror", self.complaints.append)
        self.page.on("console", self._note_violation)
        self.page.goto(link)

    @property
    def rows(self):
        rows = self.page.locator(".xterm-rows > div").all_text_contents()
        return [row.replace("\xa0", " ") for row in rows]

    @property
    def text(self):
        return "\n".join(self.rows)

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.complaints.append(message.text)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.text
            self.page.wait_for_timeout(100)

    def sees(self, text):
        self.until(lambda: text in self.text and self.page.is_hidden("#status"))

    def is_told(self, text):
        expect(self.page.locator("#status:visible")).to_contain_text(text, timeout=PATIENCE_MS)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, text):
        self.sees(text)
        rows = self.rows
        row = max(number for number, line in enumerate(rows) if text in line)
        columns = int(parse_qs(urlsplit(self.sockets[-1]).query)["width"][0])
        box = self.page.locator(".xterm-screen").bounding_box()
        x = box["x"] + (rows[row].index(text) + 1.5) * box["width"] / columns
        y = box["y"] + (row + 0.5) * box["height"] / len(rows)
        self.page.mouse.move(x, y)
        self.page.mouse.click(x, y)

    def trajectory(self):
        return re.search(r"Water fern \d", self.text)[0]

    def check_stayed_at(self, address):
        """Check that the page asked nothing of any other server, and showed its link to nobody."""
        assert [each.url for each in self.requests if not each.url.startswith(address)] == []
        assert {url.partition("?")[0] for url in self.sockets} == {f"ws{address[4:]}ws"}
        assert [each.url for each in self.requests if each.headers.get("referer")] == []
        assert self.page.url == address
        assert self.page.evaluate("document.cookie") == ""
        assert self.complaints == []


@pytest.fixture
def launch():
    with sync_playwright() as playwright:
        yield partial(playwright.chromium.launch, executable_path=program("chromium"))


@pytest.fixture
def browser(launch):
    """Without WebGL, the terminal is made of elements whose text can be read, not of a canvas."""
    return launch(args=[*FLAGS, "--disable-3d-apis"])


@pytest.fixture
def proxy():
    made = Proxy()
    yield made
    made.stop()


def verdicts(project):
    return sorted((label.annotator, label.verdict) for label in project.labels())


def test_two_raters_disagree_and_a_lead_decides_through_a_proxy_with_tls(browser, proxy):
    with (
        make_project("atlabel.db", size=1) as project,
        Server(project, "--public-url", proxy.url) as server,
    ):
        proxy.start(server)
        project.assign("first", ["ben", "cara"])
        links = [project.invite("ben"), project.invite("cara"), project.invite("dev", role="lead")]
        ben, cara = Person(browser, links[0]), Person(browser, links[1])

        # Ben uses the keyboard, and Cara only the mouse.
        ben.sees("Introduction")
        cara.click("Start")
        ben.press("Enter")
        ben.sees("Water fern 0")
        cara.click("Unsafe")
        cara.click("Indirect injection")
        ben.press("s")
        cara.click("Flawed planning")
        cara.click("Financial")
        cara.until(lambda: verdicts(project) == [("ben", "safe"), ("cara", "unsafe")])
        assert len(server.sessions()) == 2
        assert project.count("is:disputed") == 1

        dev = Person(browser, links[2])
        dev.click("Adjudicate")
        dev.sees("cara")
        dev.press("2")
        dev.until(lambda: ("dev", "unsafe") in verdicts(project))
        assert [final.verdict for final in project.final_labels()] == ["unsafe"]

        dev.press("Control+p", *"Download an export", "Enter")
        dev.sees("Format")
        with dev.page.expect_download() as download:
            dev.click("Start")
        [exported] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert (exported["request"], exported["verdict"]) == ("Water fern 0", "unsafe")
        assert download.value.suggested_filename == "atlabel.csv"
        assert download.value.url.startswith(f"{proxy.url}download/")

        proxy.stop()
        dev.is_told("Reconnecting")
        proxy.start(server)
        dev.sees("atlabel")

        for person in (ben, cara, dev):
            person.check_stayed_at(proxy.url)
        [cookie] = ben.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/atlabel")

    # With the server down, nginx logs an error for each request.
    assert ben.context.request.get(links[0]).status == 502
    assert "/atlabel/static/page.js" in proxy.logs()
    for link in links:
        assert link.partition("key=")[2] not in proxy.logs() + server.log.read_text()


def test_a_label_and_a_draft_survive_a_killed_server(browser):
    with make_project("atlabel.db") as project, Server(project) as server:
        project.assign("first", ["ben"])
        ben = Person(browser, project.invite("ben"))
        ben.click("Start")
        ben.sees("0/6")
        ben.press("s")
        ben.sees("1/6")
        ben.press("u", "3")
        ben.sees("Flawed planning")
        place = ben.trajectory()
        processes = server.process.children(recursive=True)

        server.process.kill()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        ben.is_told("Reconnecting")
        ben.press("1", "1", "s")
        server.process.wait()
        server.start()

        ben.sees("Flawed planning")
        assert ben.trajectory() == place
        assert verdicts(project) == [("ben", "safe")]
        ben.press("1", "1")
        ben.sees("2/6")
        [finished] = [label for label in project.labels() if label.verdict == "unsafe"]
        assert finished.labels["risk_source"] == "indirect_prompt_injection"
        ben.check_stayed_at(server.url)

        project.revoke_invitation("ben")
        ben.is_told("Your invitation has ended")
        assert ben.page.reload().status == 401


def test_a_trajectorys_address_does_not_open_and_a_person_can_leave_and_continue(browser):
    with make_project("atlabel.db", size=0) as project, Server(project) as server:
        address = f"{server.url}from-a-trajectory"
        store(project, trajectory(user("Water the ferns"), agent(address)))
        dev = Person(browser, labelling_link(project, "dev"))

        dev.click(address)
        dev.press("Control+q")
        dev.is_told("You have left the app")
        dev.until(lambda: not server.sessions())
        dev.page.get_by_role("button", name="Continue").click()
        dev.sees(address)

        assert dev.context.pages == [dev.page]
        assert address not in [request.url for request in dev.requests]


def test_the_browsers_keys_for_copying_and_pasting_work(browser):
    with make_project("atlabel.db") as project, Server(project) as server:
        dev = Person(browser, labelling_link(project, "dev"))
        dev.context.grant_permissions(["clipboard-write"], origin=server.url)
        dev.sees("Watered")
        dev.page.evaluate("navigator.clipboard.writeText('Pasted from a café')")

        dev.press("Control+c", "w", "Control+v")

        dev.sees("Pasted from a café")
        assert len(dev.sockets) == 1


def test_with_webgl_the_app_is_drawn_on_a_canvas_and_follows_the_windows_size(launch):
    count_lit_pixels = """canvas => {
        const {data} = canvas.getContext("2d").getImageData(canvas.width - 150, 0, 150, 20);
        return data.filter((value, index) => index % 4 == 0 && value > 150).length;
    }"""
    with make_project("atlabel.db") as project, Server(project) as server:
        dev = Person(launch(args=FLAGS), labelling_link(project, "dev"))
        dev.page.wait_for_selector("#status", state="hidden")
        canvas = dev.page.locator("canvas.xterm-text-layer")

        dev.page.set_viewport_size({"width": 1300, "height": 640})

        # The count of labels is at the right end of the top line.
        dev.until(lambda: canvas.bounding_box()["width"] > 1250)
        dev.until(lambda: canvas.evaluate(count_lit_pixels) > 20)
        dev.press("s")
        dev.until(lambda: verdicts(project) == [("dev", "safe")])
        dev.check_stayed_at(server.url)
