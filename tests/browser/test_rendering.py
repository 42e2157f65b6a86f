"""Shells, in a real Chromium."""

import json
import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from aggregator.text.markup import parse_html
from aggregator.text.shells import is_shell
from tests.support.project import is_alive, wait_until
from tests.support.web import Answer, page, redirect

SCRIPT = {"Content-Type": "text/javascript"}


def shell(script, title="甲"):
    return page(
        title,
        f'<div id="app"></div><script>{script};0&&0</script>',
        '<meta name="description" content="陶瓷">',
    )


def filled_by_script(web, host, markup):
    code = "fetch('/old').then(r => r.text()).then(t => app.innerHTML = t)"
    home = page(
        "甲",
        '<div id="app">加载中</div><script src="/app.js"></script>',
        '<meta name="description" content="陶瓷">',
    )
    web.add(host, {"/": home, "/app.js": Answer(code, headers=SCRIPT), "/old": redirect("/data"), "/data": markup})  # fmt: skip


def browsers(process):
    return [
        child
        for child in psutil.Process(process.pid).children(recursive=True)
        if "chrom" in child.name()
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<noscript>Please enable JavaScript to see this fine site.</noscript><script src=a></script>",
            True,
        ),
        (f"<nav>{'<a href=x>menu</a>' * 30}</nav><div id=root></div><script src=a></script>", True),
        ("<p>hi</p>", False),
        ('<p>hi</p><script type="application/ld+json">{}</script>', False),
        (f"<div id=app><p>{'Already there. ' * 9}</div><script src=a></script>", False),
    ],
)
def test_what_a_shell_is(body, expected):
    assert is_shell(parse_html(page("t", body))) == expected


def test_a_shell_waits_for_a_browser_and_then_shows_its_topics_and_links(web, project, chromium):
    filled_by_script(
        web,
        "a.test",
        '<p>围棋</p><a href="/links">友链</a><img src="/a.png"><video src="/a.mp4"></video>',
    )
    web.add(
        "a.test",
        {"/links": shell(f"setTimeout(() => app.innerHTML = `{web.anchors('b.test')}`, 900)")},
    )
    web.site("b.test")
    project.settings["AGGREGATOR_CHROMIUM"] = project.folder / "missing"
    assert "1 site built by JavaScript had no browser" in project.crawl("a.test").stdout
    assert (project.words("a.test"), project.sites["a.test"]["rendered"]) == (["陶瓷"], False)
    del project.settings["AGGREGATOR_CHROMIUM"]
    assert "JavaScript" not in project.crawl().stdout
    assert "围棋" in project.words("a.test")
    assert {domain: site["rendered"] for domain, site in project.sites.items()} == {
        "a.test": True,
        "b.test": False,
    }
    assert not web.asked(path="/a.png") + web.asked(path="/a.mp4")


@pytest.fixture
def open_folder():
    """One that the browser's user can reach, when the tests run as root."""
    with TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


def test_a_browser_that_cannot_start_is_reported_with_its_reason(web, project, open_folder):
    program = open_folder / "browser"
    program.write_text("#!/bin/sh\necho 'libnss3.so: cannot open shared object' >&2\nexit 127")
    program.chmod(0o755)
    project.settings["AGGREGATOR_CHROMIUM"] = program
    filled_by_script(web, "a.test", "")
    summary = project.crawl("a.test").stdout
    error = project.run("crawl", "domains", "-sAGGREGATOR_RENDER=always", status=2).stderr
    for said in (summary, error):
        assert "Chromium can't start: libnss3.so: cannot open" in said and "pip install" not in said


@pytest.mark.parametrize("mode", [0o700, 0o755])
def test_a_tmpdir_of_ones_own_does_not_stop_rendering(web, project, chromium, open_folder, mode):
    open_folder.chmod(mode)
    project.environment["TMPDIR"] = str(open_folder)
    filled_by_script(web, "a.test", "<p>围棋</p>" * 30)
    project.crawl("a.test")
    assert project.sites["a.test"]["rendered"]


def test_no_shell_starts_no_browser(web, project, open_folder):
    program = open_folder / "browser"
    program.write_text(f"#!/bin/sh\ntouch {open_folder}/started")
    program.chmod(0o755)
    project.settings["AGGREGATOR_CHROMIUM"] = program
    web.site("a.test")
    project.crawl("a.test")
    filled_by_script(web, "b.test", "")
    project.run(*project.crawl_command("b.test"), "-sAGGREGATOR_RENDER=never")
    assert not (open_folder / "started").exists()
    assert (
        "needs a browser"
        in project.run("crawl", "domains", "-sAGGREGATOR_RENDER=always", status=2).stderr
    )
    assert (open_folder / "started").exists()


def test_every_request_of_a_page_gets_the_address_check(web, project, chromium):
    web.listen("127.0.0.2", web.port)
    web.addresses |= {"inside.test": "127.0.0.2", "seed.test": "127.0.0.2"}
    web.add("*", {"/": page("t")})
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.2", 0))
        stun.setblocking(False)
        hosts = [
            f"{host}:{web.port}" for host in ("inside.test", "127.0.0.2", "seed.test", "open.test")
        ]
        reach = f"""for (const h of {json.dumps(hosts)}) {{
            fetch(`http://${{h}}/x-fetch-${{self.document ? 'page' : 'worker'}}`).catch(() => 0);
            new WebSocket(`ws://${{h}}/x-socket-${{self.document ? 'page' : 'worker'}}`) }}"""
        more = f"""new Worker('/w.js'); new SharedWorker('/w.js'); fetch('/hop').catch(() => 0);
            navigator.sendBeacon('http://{hosts[0]}/x-beacon'); open('http://{hosts[0]}/x-popup');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.2:{stun.getsockname()[1]}'}}]}});
            peer.createDataChannel('x'); peer.setLocalDescription()"""
        web.add("a.test", {"/": shell(f"{reach};{more}"), "/w.js": Answer(reach, headers=SCRIPT), "/hop": redirect(web.url("inside.test", "/x-hop"))})  # fmt: skip
        project.crawl("a.test", "seed.test")
        with pytest.raises(BlockingIOError):
            stun.recv(1)
    reached = {(hit.host, hit.path) for hit in web.hits if hit.path.startswith("/x-")}
    assert reached == {
        ("open.test", f"/x-{how}-{who}")
        for how in ("fetch", "socket")
        for who in ("page", "worker")
    }


def test_a_spinning_page_and_a_dead_browser_cost_one_site(web, project, chromium):
    web.add("spins.test", {"/": shell("fetch('/spinning'); setTimeout(() => {while (1);}, 200)")})
    filled_by_script(web, "fine.test", "<p>围棋</p>")
    web.add(
        "a.test",
        {"/": lambda _: wait_until(lambda: killed) and page("a", web.anchors("fine.test"))},
    )
    project.settings["DOWNLOAD_TIMEOUT"] = 15
    killed = []
    with project.start(*project.crawl_command("spins.test", "a.test")) as crawl:
        wait_until(lambda: web.asked(path="/spinning"))
        browsers(crawl)[0].kill()
        killed.append(True)
        wait_until(lambda: web.asked(path="/data"))
        started = browsers(crawl)
        assert "Traceback" not in crawl.communicate(timeout=120)[1]
    assert {d: s["rendered"] for d, s in project.sites.items()} == {
        "spins.test": False,
        "a.test": False,
        "fine.test": True,
    }
    wait_until(lambda: not any(map(is_alive, started)), seconds=10)


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_no_browser_outlives_the_crawl(web, project, chromium, stop):
    web.add("a.test", {"/": shell("fetch('/wait')"), "/wait": web.stall})
    with project.start(*project.crawl_command("a.test")) as crawl:
        wait_until(lambda: web.asked(path="/wait"))
        started = browsers(crawl)
        getattr(crawl, stop)()
        assert "Traceback" not in crawl.communicate(timeout=60)[1]
    assert started
    wait_until(lambda: not any(map(is_alive, started)))


def test_a_plan_renders_and_waits(web, project, chromium):
    web.add("a.test", {"/": shell("setTimeout(() => fetch('/rows').then(r => r.text()).then(t => app.innerHTML = t), 500)"), "/rows": "<li>青山"})  # fmt: skip
    header = {"uri": web.url("a.test"), "waitFor": "li", "cookies": {"sid": "1"}}
    plan = {"name": "p", "header": header, "tracks": [{"css": "li", "fields": {"n": "::text"}}]}
    project.run("crawl", "plan", f"-aplan={json.dumps(plan)}")
    assert project.lines("plans/p.jsonl")[0]["fields"] == {"n": "青山"}
    assert web.asked(path="/rows")[0].headers["Cookie"] == "sid=1"
    header["waitFor"] = "table"
    result = project.run(
        "crawl", "plan", f"-aplan={json.dumps(plan)}", "-sDOWNLOAD_TIMEOUT=3", status=1
    )
    assert "`table` did not appear" in result.stderr


def run_plan(project, header, **track):
    plan = {"name": "p", "header": header, "tracks": [track]}
    project.run("crawl", "plan", f"-aplan={json.dumps(plan)}")
    return [line["fields"] for line in project.lines("plans/p.jsonl")]


@pytest.mark.parametrize(
    "script",
    [
        "location = '/blog/'",
        "location = '/blog'",
        "history.replaceState(0, '', '/blog/'); app.innerHTML = '<a href=first>一</a>'",
    ],
)
def test_links_are_read_from_where_a_script_took_the_page(web, project, chromium, script):
    routes = {"/": shell(script), "/blog": redirect("/blog/"), "/blog/": "<a href=first>一</a>"}
    web.add("a.test", routes)
    header, link = (
        {"uri": web.url("a.test"), "waitFor": "a"},
        {"css": "::attr(href)", "type": "url"},
    )
    assert run_plan(project, header, css="a", fields={"link": link}) == [
        {"link": web.url("a.test", "/blog/first")}
    ]


def test_a_page_is_not_listed_with_the_text_of_another_site(web, project, chromium):
    web.add("a.test", {"/": shell("fetch('/go').then(r => location.assign('/g' + 'o'))"), "/go": redirect(web.url("b.test"))})  # fmt: skip
    web.site("b.test", title="乙", text="围棋")
    project.crawl("a.test")
    assert project.sites["a.test"]["title"] == "甲"


@pytest.mark.parametrize("host", ["other.test", "user.club.test"])
def test_the_page_of_a_stranger_can_not_use_the_cookies_of_a_plan(web, project, chromium, host):
    account = web.url("club.test", "/account")
    script = f"""Promise.all(['{account}', '/hop'].map(
        url => fetch(url).then(r => r.text(), () => 'refused')
    )).then(texts => app.innerHTML = `<b>${{texts}}</b>`)"""
    web.add("club.test", {"/": page("t", f"<p>{web.anchors(host)}</p>"), "/account": "private"})
    web.add(host, {"/": shell(script), "/hop": redirect(account)})
    follow = {"link": "a", "waitFor": "b", "fields": {"read": "b"}}
    header = {"uri": web.url("club.test"), "cookies": {"sid": "1"}}
    assert run_plan(project, header, css="p", follow=follow) == [{"read": "refused,refused"}]
    if host == "other.test":
        assert not web.asked(path="/account")
