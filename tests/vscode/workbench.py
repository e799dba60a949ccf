"""Running code-server, and using its workbench as a person does."""

import contextlib
import json
import re
import subprocess

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.project import PATIENCE

_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.reduceMotion": "on",
    "workbench.tips.enabled": False,
    "chat.disableAIFeatures": True,
    "comments.openView": "never",
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "terminal.integrated.gpuAcceleration": "off",
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
}
# Pressed again just as a slow menu opens, the key would choose its first action.
_KEYS = [{"key": "ctrl+.", "command": "-acceptSelectedCodeAction"}]
_FLAGS = "--auth none --disable-telemetry --disable-update-check --ignore-last-opened"


class CodeServer:
    def __init__(self, prefix, data, extensions, environment):
        self.data = data
        # Without VSCODE_CLI the editor would take PATH from a login shell.
        self._environment = environment | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
        entry = prefix / "share" / "code-server" / "out" / "node" / "entry.js"
        self._command = [prefix / "bin" / "node", entry, "--user-data-dir", data]
        self._command += ["--extensions-dir", extensions]

    def install(self, vsix):
        subprocess.run([*self._command, "--install-extension", vsix], env=self._environment, check=True)

    def log(self):
        return "".join(path.read_text() for path in self.data.glob("logs/**/weft.weft/Weft.log"))

    @contextlib.contextmanager
    def serving(self, *, asks_trust, forwards_ports):
        (self.data / "User").mkdir(parents=True)
        (self.data / "User" / "settings.json").write_text(json.dumps(_SETTINGS))
        (self.data / "User" / "keybindings.json").write_text(json.dumps(_KEYS))
        flags = ["--bind-addr", "127.0.0.1:0", *_FLAGS.split()]
        flags += [] if asks_trust else ["--disable-workspace-trust"]
        flags += [] if forwards_ports else ["--disable-proxy"]
        with subprocess.Popen(
            [*self._command, *flags], env=self._environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                addresses = (re.search(r"listening on (http://[\d.:]+)", line) for line in process.stdout)
                yield next(filter(None, addresses))[1]
            finally:
                _end_editor(psutil.Process(process.pid))


class Workbench:
    def __init__(self, page, server, pictures):
        self.page = page
        self.server = server
        self.keys = page.keyboard
        self.status = page.locator(".statusbar-item[id$='weft.status']")
        self.sidebar = page.locator(".part.sidebar")
        self.toasts = page.locator(".notifications-toasts")
        self.picker = page.locator(".quick-input-widget")
        self.dialog = page.locator(".monaco-dialog-box")
        self.editor = page.locator(".editor-instance .view-lines").last
        self.unsaved = page.locator(".tab.dirty")
        self._pictures = pictures

    def wait_until_connected(self):
        expect(self.status).to_have_attribute(
            "aria-label", re.compile(r"\d+ running"), timeout=PATIENCE * 2000
        )

    def show_board(self):
        self.page.locator(".activitybar a[aria-label^=Weft]").locator("..").click()
        expect(self.sidebar.get_by_role("heading", name="Weft").first).to_be_visible()
        self.page.mouse.move(200, 700)

    def run(self, title):
        self.page.locator(".command-center-center").click()
        self.picker.locator("input").first.fill(f">{title}")
        # A row without a highlight is from before the typing, and is about to move.
        matches = self.picker.locator(".monaco-list-row", has=self.page.locator(".highlight"))
        matches.filter(has_text=title).first.click()

    def pick(self, text):
        self.picker.locator(".monaco-list-row", has_text=text).first.click()

    def tick(self, text):
        self.picker.locator(".monaco-list-row", has_text=text).get_by_role("checkbox").click()
        self.picker.get_by_role("button", name="OK").click()

    def reload(self):
        def stay_and_try_again(warning):
            """The browser warns until unsaved text is backed up. Playwright would leave anyway."""
            warning.dismiss()
            self.run("Developer: Reload Window")

        self.page.on("dialog", stay_and_try_again)
        with self.page.expect_event("load"):
            self.run("Developer: Reload Window")
        self.page.remove_listener("dialog", stay_and_try_again)
        self.wait_until_connected()

    def enter(self, text, title):
        expect(self.picker).to_contain_text(title)
        self.picker.locator("input").first.fill(text)
        self.picker.locator("input").first.press("Enter")

    def open_file(self, name, line=1):
        self.page.locator(".command-center-center").click()
        self.picker.locator("input").first.fill(f"{name}:{line}")
        self.picker.locator(".label-name").get_by_text(name.split("/")[-1], exact=True).first.click()
        self.expect_cursor(line)

    def expect_cursor(self, line):
        expect(self.page.locator("#status\\.editor\\.selection")).to_contain_text(f"Ln {line},")

    def code_action(self, title):
        """By the keys, since an overlay takes the clicks."""
        rows = self.page.locator(".action-widget .monaco-list-row")
        # The editor drops the request if its own look for a lightbulb begins meanwhile.
        for _ in range(PATIENCE // 3):
            self.keys.press("Control+.")
            with contextlib.suppress(PlaywrightTimeout):
                rows.first.wait_for(timeout=3000)
                break
        expect(rows.filter(has_text=title)).to_be_visible()
        for _ in range(rows.count()):
            if title in self.page.locator(".action-widget .monaco-list-row.focused").inner_text():
                break
            self.keys.press("ArrowDown")
        self.keys.press("Enter")

    def row(self, label):
        trees = self.page.locator(".part.sidebar, .part.panel")
        return trees.get_by_role("treeitem", name=re.compile(f"^{label}"))

    def press_inline(self, label, button):
        # The button shows only under the pointer, and a row that is drawn again may have moved away.
        for _ in range(PATIENCE // 5):
            self.row(label).hover()
            with contextlib.suppress(PlaywrightTimeout):
                self.row(label).get_by_role("button", name=button, exact=True).click(timeout=5000)
                return
        raise AssertionError(f"The row {label} has no button {button}")

    def drag(self, label, onto):
        self.row(label).hover(position={"x": 90, "y": 10})
        self.page.mouse.down()
        for x in (100, 95, 90):
            self.row(onto).first.hover(position={"x": x, "y": 10})
        self.page.mouse.up()

    def choose_from_menu(self, label, entry):
        self.row(label).click(button="right")
        self.page.get_by_role("menuitem", name=entry, exact=True).hover()
        self.keys.press("Enter")

    def open_thread(self, card):
        self.row(f"#{card} ").click(position={"x": 70, "y": 10})
        expect(self.thread.locator("h1 .id")).to_have_text(f"#{card}")
        return self.thread

    @property
    def thread(self):
        """The page of the thread that is showing."""
        outer = self.page.locator("iframe.webview.ready").filter(visible=True).last.content_frame
        return outer.locator("#active-frame").content_frame

    def set_theme(self, name, css_class):
        self.run("Preferences: Color Theme")
        self.picker.get_by_placeholder("Select Color Theme").fill(name)
        self.pick(name)
        expect(self.picker).to_be_hidden()
        expect(self.thread.locator("body")).to_have_class(re.compile(css_class))

    def photograph(self, name):
        self.page.screenshot(path=self._pictures / f"{name}.png")


def _end_editor(server):
    """A host is left for its fixture to stop, which ends its agents in good order."""
    own = [server]
    for child in server.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if child.exe() == server.exe():
                own.append(child)
    for process in own:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    server.wait(PATIENCE)
