"""Files that are brought up to date change by change equal those that are written afresh."""

import json
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from itemadapter import ItemAdapter

from aggregator.export import json_lines, markdown
from aggregator.export.directory import Directory
from aggregator.export.splice import Splice
from aggregator.items import site_record
from aggregator.models.site import FIELDS
from aggregator.store.directory import health, listings, members, posts, stale_sites
from aggregator.store.directory.curate import MARKS, curate
from aggregator.text.subject_list import packaged_subjects
from tests.support.keeping import make_member

DOMAINS = [*(f"s{n}.test" for n in range(8)), "s0.test/blog", "s0.test/shop"]
WORDS = ["摄影", "围棋", "Go语言", "Golang", "travel", "旅行", "C#"]
SUBJECTS = [subject.key for subject in packaged_subjects()][:4]


class Killed(BaseException):
    pass


@pytest.fixture
def db(project):
    project.output.mkdir()
    with project.database() as db:
        yield db


def save(db, chance, domain):
    days = sorted(f"2024-01-{chance.randint(10, 28)}" for _ in range(chance.randrange(4)))
    fields = {
        "url": f"http://{domain}/",
        "title": "题" * chance.randrange(9),
        "keywords": chance.sample(WORDS, chance.randrange(4)),
    }
    record = site_record(ItemAdapter(fields)) | {
        "domain": domain,
        "links": chance.sample(DOMAINS, 3),
        "found_on": chance.choice(DOMAINS),
        "subjects": chance.sample(SUBJECTS, chance.randrange(3)),
        "last_posted": max(days, default=None),
    }
    listings.save_unvisited(db, record, "")
    site = db.value("SELECT id FROM sites WHERE domain = ?", domain)
    post = {"domain": domain, "title": "文", "summary": "", "tags": []}
    posts.save(db, site, [post | {"url": f"http://{domain}/{d}", "date": d} for d in days], 20)
    read = [[f"http://{domain}/{day}", "页"] for day in days]
    db.run("UPDATE readings SET pages = ? WHERE site = ?", json.dumps(read), site)


def change_a_site(db, chance):
    domain = chance.choice(DOMAINS)
    site = db.value("SELECT id FROM sites JOIN listings ON site = id WHERE domain = ?", domain)
    match chance.randrange(11) if site else 0:
        case 0:
            save(db, chance, domain)
        case 1 | 2 | 3:
            curate(db, domain, chance.choice(MARKS))
        case 4:
            action = chance.choice(["note", "rename", "describe", "add-topic"])
            curate(db, domain, action, chance.choice(WORDS))
        case 5:
            listings.unlist(db, site)
            reason = f"redirects to {chance.choice(DOMAINS)}"
            db.run("UPDATE sites SET reason = ? WHERE id = ?", reason, site)
        case 6:
            db.run("UPDATE sites SET depth = depth + 1 WHERE id = ?", site)
        case 7:
            db.run("UPDATE listings SET fetched_at = ? WHERE site = ?", str(chance.random()), site)
        case 8:
            health.note_replaced(db, site, "another site", holds=chance.random() < 0.5)
        case 9:
            state = chance.choice(["done", "excluded"])
            db.run("UPDATE sites SET state = ? WHERE reason IS NOT NULL", state)
        case 10:
            if members.exist(db):
                members.remove(db, members.load(db))
            else:
                make_member(db, site)
            listings.refile(db, site, *set(members.mark_places(db)) - {site})
            listings.review_visibility(db)


def spoil_a_file(folder, chance):
    names = [*json_lines.NAMES, "index.md", ".export.db", "subjects/*.md", "keywords/*.md"]
    for path in sorted(folder.glob(name := chance.choice(names)))[:1]:
        if name.startswith("keywords") or chance.random() < 0.5:
            path.unlink()
        else:
            path.write_bytes(b'{"domain": 0}\n' + path.read_bytes())


def kill_a_refresh(directory, chance, monkeypatch):
    replace, lives = Path.replace, iter(range(chance.randrange(8)))

    def replace_until_killed(path, target):
        if next(lives, None) is None:
            raise Killed
        return replace(path, target)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(Path, "replace", replace_until_killed)
        directory.refresh()


def contents(folder):
    paths = [*folder.glob("*.jsonl"), *folder.rglob("*.md")]
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


@pytest.mark.both_databases
def test_any_series_of_changes_gives_the_files_of_a_fresh_export(project, db, monkeypatch):
    monkeypatch.setattr(json_lines, "_BATCH", 3)
    chance, other = random.Random(0), project.folder / "other"
    directory = Directory(db, project.output)
    for _ in range(12):
        for _ in range(4):
            for _ in range(chance.randint(1, 3)):
                with db.transaction():
                    change_a_site(db, chance)
            match chance.randrange(12):
                case 0:
                    spoil_a_file(project.output, chance)
                case 1:
                    kill_a_refresh(directory, chance, monkeypatch)
                case 2:
                    Directory(db, other).refresh()
                case 3 | 4 | 5:
                    directory.refresh_json_lines()
                case _:
                    directory.refresh()
        directory.refresh()
        spliced = contents(project.output)
        Directory(db, fresh := project.folder / "fresh").refresh()
        assert spliced == contents(fresh)
        shutil.rmtree(fresh)
        directory.refresh()


@pytest.fixture
def exported(project, db):
    for number, domain in enumerate(DOMAINS):
        save(db, random.Random(number), domain)
    directory = Directory(db, project.output)
    directory.refresh()
    return directory


def test_a_star_renders_one_site_and_leaves_other_files_alone(project, db, exported, monkeypatch):
    def files():
        return {name: (project.output / name).stat().st_ino for name in contents(project.output)}

    rendered, site_entry = [], markdown.site_entry
    monkeypatch.setattr(markdown, "site_entry", lambda s: rendered.append(s) or site_entry(s))
    before = files()
    for name in before:  # so that no new file can get an old one's number
        (project.folder / f"link{before[name]}").hardlink_to(project.output / name)
    curate(db, "s3.test", "star")
    exported.refresh()
    exported.rewrite_markdown()
    assert [site["domain"] for site in rendered] == ["s3.test"]
    with_star = {name for name, text in contents(project.output).items() if "★" in text}
    assert {name for name, _ in files().items() - before.items()} == {"sites.jsonl", *with_star}


def test_a_file_edited_while_it_is_copied_is_written_afresh(project, db, exported, monkeypatch):
    def edit_first(splice):
        monkeypatch.undo()
        (project.output / "sites.jsonl").write_text("")
        splice.keep_the_rest()

    monkeypatch.setattr(Splice, "keep_the_rest", edit_first)
    curate(db, "s3.test", "star")
    exported.refresh()
    assert list(project.sites) == DOMAINS


@pytest.mark.both_databases
def test_each_field_in_the_table_of_sites_makes_its_site_stale(db, exported):
    for field in FIELDS.values():
        if field.table == "sites" and field.name != "domain":
            db.run(f"UPDATE sites SET {field.name} = '7' WHERE id = 2")
            assert stale_sites.take(db) == {2}, field.name


def assert_fresh(project, db):
    Directory(db, fresh := project.folder / "fresh").refresh()
    assert contents(project.output) == contents(fresh)


@pytest.mark.parametrize("name", [".export.db", "sites.jsonl"])
@pytest.mark.parametrize(
    "step", [(stale_sites, "take"), (Splice, "keep_the_rest"), (json_lines, "rename")]
)
def test_a_file_may_be_deleted_during_an_export(project, db, exported, monkeypatch, name, step):
    def delete_first(*values):
        monkeypatch.undo()
        with suppress(PermissionError):  # Windows keeps an open file
            (project.output / name).unlink()
        return getattr(*step)(*values)

    monkeypatch.setattr(*step, delete_first)
    for domain in ("s3.test", "s4.test"):
        curate(db, domain, "star")
        exported.refresh()
    assert_fresh(project, db)


def test_a_cache_that_has_rotted_is_made_again(project, db, exported):
    path = project.output / ".export.db"
    before = path.stat()
    path.write_bytes(b"?" * before.st_size)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    curate(db, "s3.test", "star")
    exported.refresh()
    assert_fresh(project, db)


def test_a_backup_that_is_copied_over_the_folder_leaves_no_later_page(project):
    def export(change):
        with project.database() as db:
            change(db)
            Directory(db, project.output).refresh()

    project.output.mkdir()
    export(lambda db: save(db, random.Random(0), "s0.test"))
    backup = shutil.copytree(project.output, project.folder / "backup")
    export(lambda db: curate(db, "s0.test", "add-topic", "later"))
    assert "later" in project.topics
    shutil.copytree(backup, project.output, dirs_exist_ok=True)  # with their times, as `cp -a`
    export(lambda db: None)
    assert contents(project.output) == contents(backup)


def test_no_file_but_the_database_keeps_the_words_of_a_hidden_site(project, db, exported):
    curate(db, "s3.test", "rename", "Unspeakable")
    exported.refresh()
    curate(db, "s3.test", "hide")
    exported.refresh()
    paths = [path for path in project.output.rglob("*") if "aggregator.db" not in path.name]
    assert not [path for path in paths if path.is_file() and b"Unspeakable" in path.read_bytes()]
