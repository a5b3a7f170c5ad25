import asyncio
import re

import pytest

from bot.core.errors import ToolError
from bot.integrations.browser import chromium as browsing
from tests.integrations.support import needs_browser, until

pytestmark = [needs_browser, pytest.mark.usefixtures("dns")]

FORM = """<title>Shop</title><p id=made></p><p style="display:none">unseen</p>
<script>made.textContent = 'Visits: ' + (document.cookie || 'none'); document.cookie = 'seen=1'</script>
<form action=/found><label>Word <input name=q></label><input type=password name=pin value=hush>
<select name=size><option>Small<option>Large</select><button>Go</button></form>
<a href=/found target=_blank>More</a> <button onclick="alert(1); made.textContent = 'Pressed'">Press</button>"""


async def opened(outside, user, url):
    async with outside.browser.tab(user, opening=True) as tab:
        await tab.open(url)
        return await tab.read()


async def test_open_read_type_click_and_screenshot_in_separate_contexts(make, site, dns):
    outside, url = make(web_allow_hosts=site.host), site.serve("/", FORM)
    site.serve("/found", "<h1>Found</h1>")
    text = await opened(outside, "one", url)
    assert "Visits: none" in text and f"More ({site.url}/found)" in text
    assert "unseen" not in text and "hush" not in text
    async with outside.browser.tab("one") as tab:
        await tab.click("Press")
        assert "Pressed" in await tab.read()
        await tab.type("Word", "kopi", enter=False)
        await tab.type("select", "Large", enter=False)
        await tab.click(re.search(r"\[(\d+)\] Go", text)[1])
        assert (tab.url, await tab.read()) == (f"{site.url}/found?q=kopi&pin=hush&size=Large", "Found")
        assert (await tab.screenshot()).startswith(b"\x89PNG")
        with pytest.raises(ToolError, match="no such target"):
            await tab.click("Nothing ][ like it")
    assert "Visits: seen=1" in await opened(outside, "one", url)
    assert "Visits: none" in await opened(outside, "two", url)
    async with outside.browser.tab("two") as tab:
        await tab.click("More")
        assert await tab.read() == "Found"
    await outside.release("two")
    with pytest.raises(ToolError, match="No page is open"):
        async with outside.browser.tab("two"):
            pass
    assert dns.asked == []


async def test_every_kind_of_request_passes_the_guard(make, site, private_site, tmp_path):
    outside, away = make(web_allow_hosts=site.host), private_site.serve("/", "private")
    (tmp_path / "file.html").write_text("private")
    page = f"""<img src={away}><iframe src={away}></iframe><link rel=stylesheet href=http://localhost:{private_site.port}>
        <a href={away}>Away</a> <a href=file://{tmp_path}/file.html>File</a> <p id=log></p><script>
        fetch('{away}', {{mode: 'no-cors'}}).catch(() => log.append('fetch failed;'));
        new WebSocket('ws://{private_site.host}').onerror = () => log.append('socket failed;');
        new Worker(URL.createObjectURL(new Blob(["fetch('{away}')"])))</script>"""
    await opened(outside, "one", site.serve("/", page))
    async with outside.browser.tab("one") as tab:
        await tab.click("File")
        text = await tab.read()
        assert "fetch failed;" in text and "socket failed;" in text
        await tab.click("Away")
        with pytest.raises(ToolError, match="KALA_WEB_ALLOW_HOSTS"):
            await tab.read()
    with pytest.raises(ToolError, match="KALA_WEB_ALLOW_HOSTS"):
        await opened(outside, "one", site.redirect("/away", away))
    assert private_site.connections == 0


async def test_a_hung_page_is_closed_and_an_idle_browser_ends(make, site, monkeypatch):
    outside = make(web_allow_hosts=site.host)
    await opened(outside, "one", site.serve("/", "<button onclick='for (;;);'>Hang</button>"))
    with monkeypatch.context() as patch, pytest.raises(ToolError, match="hung"):
        patch.setattr(browsing, "ACTION_SECONDS", 2)
        async with outside.browser.tab("one") as tab:
            await tab.click("Hang")
            await tab.read()
    assert "Hang" in await opened(outside, "one", site.url)
    monkeypatch.setattr(browsing, "IDLE_SECONDS", 0.1)
    async with outside.browser.tab("one"):
        pass
    await until(lambda: outside.browser._chromium is None)


async def test_a_start_that_is_cancelled_leaves_no_browser(make, site):
    outside = make(web_allow_hosts=site.host)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(opened(outside, "child", site.url), 0.05)
    await outside.release("child")
    assert outside.browser._chromium is None and not outside.browser._starting


async def test_a_missing_chromium_names_the_fix(make, site):
    with pytest.raises(ToolError, match="KALA_CHROMIUM"):
        await opened(make(chromium="no-such-browser"), "one", site.url)
