"""A short run in Firefox and in WebKit, as Debian packages them.

Playwright can drive neither. Each fixture gives three functions: navigate, evaluate and press.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import websocket
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not installed. .ci/run installs it.")


@pytest.fixture
def firefox(tmp_path):
    """Debian has no geckodriver for Selenium, so this speaks WebDriver BiDi to Firefox itself."""

    def send(method, **params):
        socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(expression):
        where = {"target": {"context": tab}, "awaitPromise": False}
        return send("script.evaluate", expression=expression, **where)["result"].get("value")

    def press(key):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        send("input.performActions", context=tab, actions=[keyboard])

    def navigate(url):
        send("browsingContext.navigate", context=tab, url=url, wait="complete")

    options = ["--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    command = [program("firefox-esr", "firefox"), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        try:
            address = next(line for line in browser.stderr if "ws://" in line).split()[-1]
            socket = websocket.create_connection(f"{address}/session", 120, suppress_origin=True)
            send("session.new", capabilities={})
            tab = send("browsingContext.create", type="tab")["context"]
            yield navigate, evaluate, press
        finally:
            browser.terminate()


@pytest.fixture
def webkit():
    from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService

    server, options = program("WebKitWebDriver"), WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}"}
            with WebKitGTK(options, WebKitGTKService(server, env=environment)) as driver:
                yield (
                    driver.get,
                    lambda expression: driver.execute_script(f"return {expression}"),
                    lambda key: ActionChains(driver).send_keys(key).perform(),
                )
        finally:
            screen.terminate()


@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_a_chapter_its_search_and_its_slides(engine, sample_site, request):
    navigate, evaluate, press = request.getfixturevalue(engine)

    def wait_for(selector, text=""):
        shown = f"document.querySelector({selector!r})?.innerText.includes({text!r})"
        WebDriverWait(None, 90, poll_frequency=0.1).until(lambda _: evaluate(shown), selector)

    def use(selector, key):
        evaluate(f"document.querySelector({selector!r}).focus()")
        press(key)

    navigate(f"{sample_site.as_uri()}/search.html?q=regularisation")
    wait_for("#search-results a", "A derivation")
    navigate(evaluate("document.querySelector('#search-results a').href"))
    wait_for("article mark", "regularization")
    wait_for("div.math mjx-container")
    use("[data-do=next]", Keys.RETURN)
    wait_for(".coursekit-player .ck-caption", "slow 1")
    use(".coursekit-explorer input", Keys.ARROW_RIGHT)
    wait_for(".coursekit-explorer .ck-caption", "7 cats")
    use(".ck-right input", Keys.SPACE)
    wait_for(".ck-right", "It shrinks.")

    navigate(f"{sample_site.as_uri()}/slides/01-sample.html#/4")
    wait_for(".ck-ready")
    press(Keys.PAGE_DOWN)
    wait_for(".present .ck-caption", "slow 1")
    assert evaluate("document.querySelector('.present svg').getBoundingClientRect().height") > 100
