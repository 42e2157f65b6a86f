PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sites (
        id INTEGER PRIMARY KEY,
        domain TEXT NOT NULL UNIQUE,
        home TEXT NOT NULL,
        state TEXT NOT NULL,
        at DOUBLE PRECISION,
        worker BIGINT,
        depth INTEGER NOT NULL,
        found_on TEXT,
        turn INTEGER NOT NULL,
        family TEXT,
        nth_in_family INTEGER NOT NULL DEFAULT 0,
        named INTEGER NOT NULL DEFAULT 0,
        entries TEXT NOT NULL DEFAULT '',
        pages INTEGER NOT NULL DEFAULT 1,
        reason TEXT,
        moved_to TEXT,
        moves_here INTEGER NOT NULL DEFAULT 0,
        wants_browser INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,
        failing_since DOUBLE PRECISION
    );
INSERT INTO sites VALUES(1,'seed.test','http://seed.test:48642/','done',1798696675.3820590973,1,0,NULL,0,NULL,0,1,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(2,'film.test','http://film.test:48642/','done',1798696675.4222640991,1,1,'seed.test',1,NULL,0,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(3,'old.test','http://old.test:48642/','done',1798696675.4051105976,1,1,'seed.test',1,NULL,0,0,'',1,'redirects to new.test','new.test',0,0,0,NULL);
INSERT INTO sites VALUES(4,'hidden.test','http://hidden.test:48642/','done',1798696675.4222958088,1,1,'seed.test',1,NULL,0,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(5,'gone.test','http://gone.test:48642/','failed',1798783075.441311121,1,1,'seed.test',1,NULL,0,0,'',1,'DNS lookup failed: Domain name not found',NULL,0,0,1,1798696675.441311121);
INSERT INTO sites VALUES(6,'shy.test','http://shy.test:48642/','done',1798696675.4411392212,1,1,'seed.test',1,NULL,0,0,'',1,'asks not to be listed (noindex)',NULL,0,0,0,NULL);
INSERT INTO sites VALUES(7,'spam.test','http://spam.test:48642/','excluded',NULL,NULL,1,'seed.test',1,NULL,0,0,'',1,'ignored (spam.test)',NULL,0,0,0,NULL);
INSERT INTO sites VALUES(8,'new.test','http://new.test:48642/','done',1798696675.4990627766,1,1,'seed.test',1,NULL,0,0,'',1,NULL,NULL,1,0,0,NULL);
INSERT INTO sites VALUES(9,'slow.test','http://slow.test:48642/','queued',1798696675.4552299976,1,2,'film.test',2,NULL,0,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(10,'s1.farm.test','http://s1.farm.test:48642/','queued',NULL,NULL,2,'film.test',2,'farm.test',0,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(11,'s2.farm.test','http://s2.farm.test:48642/','queued',NULL,NULL,2,'film.test',2,'farm.test',1,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(12,'s3.farm.test','http://s3.farm.test:48642/','queued',NULL,NULL,2,'film.test',2,'farm.test',2,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(13,'s4.farm.test','http://s4.farm.test:48642/','queued',NULL,NULL,2,'film.test',2,'farm.test',3,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(14,'s5.farm.test','http://s5.farm.test:48642/','queued',NULL,NULL,2,'film.test',2,'farm.test',4,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(15,'s6.farm.test','http://s6.farm.test:48642/','queued',NULL,NULL,2,'film.test',3,'farm.test',5,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(16,'s7.farm.test','http://s7.farm.test:48642/','queued',NULL,NULL,2,'film.test',3,'farm.test',6,0,'',1,NULL,NULL,0,0,0,NULL);
INSERT INTO sites VALUES(17,'last.test','http://last.test:48642/','queued',NULL,NULL,2,'film.test',2,NULL,0,0,'',1,NULL,NULL,0,0,0,NULL);
CREATE TABLE links (
        source BIGINT NOT NULL,
        target BIGINT NOT NULL,
        PRIMARY KEY (source, target)
    ) WITHOUT ROWID;
INSERT INTO links VALUES(8,1);
INSERT INTO links VALUES(1,2);
INSERT INTO links VALUES(1,3);
INSERT INTO links VALUES(1,4);
INSERT INTO links VALUES(1,5);
INSERT INTO links VALUES(1,6);
INSERT INTO links VALUES(1,7);
INSERT INTO links VALUES(2,9);
INSERT INTO links VALUES(2,10);
INSERT INTO links VALUES(2,11);
INSERT INTO links VALUES(2,12);
INSERT INTO links VALUES(2,13);
INSERT INTO links VALUES(2,14);
INSERT INTO links VALUES(2,15);
INSERT INTO links VALUES(2,16);
INSERT INTO links VALUES(2,17);
CREATE TABLE listings (
        site BIGINT PRIMARY KEY,
        url TEXT NOT NULL,
        title TEXT NOT NULL,
        description TEXT NOT NULL,
        language TEXT NOT NULL,
        keywords TEXT NOT NULL,
        title_words TEXT NOT NULL,
        links TEXT NOT NULL,
        feeds TEXT NOT NULL,
        fetched_at TEXT NOT NULL,
        rendered INTEGER NOT NULL
    );
INSERT INTO listings VALUES(1,'http://seed.test:48642/','山间的暗房','住在山里','zh','[{"word":"摄影","count":2,"score":2.54},{"word":"山间","count":1,"score":2.0},{"word":"暗房","count":1,"score":2.0},{"word":"咖啡","count":1,"score":1.6},{"word":"旅行","count":1,"score":0.68},{"word":"山里","count":1,"score":0.6}]','["山间","暗房"]','["film.test","old.test","hidden.test","gone.test","shy.test","spam.test"]','["http://seed.test:48642/feed.xml"]','2026-12-31T05:57:55Z',0);
INSERT INTO listings VALUES(2,'http://film.test:48642/','胶片日记','','zh','[{"word":"胶片","count":2,"score":4.8},{"word":"咖啡","count":2,"score":2.54},{"word":"日记","count":1,"score":1.67},{"word":"摄影","count":1,"score":1.6}]','["胶片","日记"]','["slow.test","s1.farm.test","s2.farm.test","s3.farm.test","s4.farm.test","s5.farm.test","s6.farm.test","s7.farm.test","last.test"]','[]','2026-12-31T05:57:55Z',0);
INSERT INTO listings VALUES(4,'http://hidden.test:48642/','花园','','zh','[{"word":"园艺","count":2,"score":2.54},{"word":"花园","count":1,"score":1.67},{"word":"摄影","count":1,"score":1.6}]','["花园"]','[]','[]','2026-12-31T05:57:55Z',0);
INSERT INTO listings VALUES(8,'http://new.test:48642/','Go & 围棋''s','','zh','[{"word":"围棋","count":3,"score":1.79},{"word":"摄影","count":1,"score":1.6}]','["围棋"]','["seed.test"]','[]','2026-12-31T05:57:55Z',0);
CREATE TABLE readings (
        site BIGINT PRIMARY KEY,
        validators TEXT NOT NULL,
        pages TEXT NOT NULL,
        passages BLOB NOT NULL
    );
INSERT INTO readings VALUES(1,'{"http://seed.test:48642/":{}}','[["http://seed.test:48642/","山间的暗房"]]',X'78018b8e36d4517aba71e3cbe95b9ecf6a79366bfab38efd4ab13ad1463a4a4ff6f63f9db30224d7de031232d3517a36b1e5e9de8d4f27f53c9bdefa6261cffb3d3d7091a793a63d9dbaf07143534cdea3b6490a58b0526c2c0095ce3ec5');
INSERT INTO readings VALUES(2,'{"http://film.test:48642/":{}}','[["http://film.test:48642/","胶片日记"]]',X'78018b8e36d4517ad1bced7967fbb3e94b5facdba014ab136d06179ad8f274efc6f77b7a9e4e9af674ea4238e3714313489d858ed2b319fb802a9e6ddb04d5f7a86d920201ac141b0b0042da3fe2');
INSERT INTO readings VALUES(4,'{"http://hidden.test:48642/":{}}','[["http://hidden.test:48642/","花园"]]',X'78018b8e36d4517ad1b5f1e9ecb54ab13ad1663a4a40d68bce5deff7f440184f27f53c9bd8f274efc6c70d4d4ab1b10068f01b09');
INSERT INTO readings VALUES(8,'{"http://new.test:48642/":{}}','[["http://new.test:48642/","Go & 围棋''s"]]',X'78018b8e36d45172cf575053783a7bcbb3c5ddeac54ab13ad1663a4a10eefb3d3d10c6d3493dcf26b63cddbbf17143534cdea3b6494ab1b1005e7c1f5b');
CREATE TABLE filings (
        topic TEXT NOT NULL,
        site BIGINT NOT NULL,
        word TEXT NOT NULL,
        score DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (topic, site)
    ) WITHOUT ROWID;
INSERT INTO filings VALUES('咖啡',1,'咖啡',1.6000000000000000888);
INSERT INTO filings VALUES('围棋',8,'围棋',1.7900000000000000355);
INSERT INTO filings VALUES('天文',2,'天文',1000.0);
INSERT INTO filings VALUES('山里',1,'山里',0.5999999999999999778);
INSERT INTO filings VALUES('山间',1,'山间',2.0);
INSERT INTO filings VALUES('摄影',1,'摄影',2.5400000000000000355);
INSERT INTO filings VALUES('摄影',2,'摄影',1.6000000000000000888);
INSERT INTO filings VALUES('摄影',8,'摄影',1.6000000000000000888);
INSERT INTO filings VALUES('旅行',1,'旅行',0.68000000000000004885);
INSERT INTO filings VALUES('日记',2,'日记',1.6699999999999999289);
INSERT INTO filings VALUES('暗房',1,'暗房',2.0);
INSERT INTO filings VALUES('胶片',2,'胶片',4.7999999999999998224);
CREATE TABLE topics (topic TEXT PRIMARY KEY, word TEXT NOT NULL, sites INTEGER NOT NULL);
INSERT INTO topics VALUES('摄影','摄影',3);
INSERT INTO topics VALUES('咖啡','咖啡',1);
INSERT INTO topics VALUES('围棋','围棋',1);
INSERT INTO topics VALUES('天文','天文',1);
INSERT INTO topics VALUES('山里','山里',1);
INSERT INTO topics VALUES('山间','山间',1);
INSERT INTO topics VALUES('旅行','旅行',1);
INSERT INTO topics VALUES('日记','日记',1);
INSERT INTO topics VALUES('暗房','暗房',1);
INSERT INTO topics VALUES('胶片','胶片',1);
CREATE TABLE stale_topics (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        topic TEXT NOT NULL,
        taken INTEGER NOT NULL DEFAULT 0
    );
CREATE TABLE curation (
        site BIGINT PRIMARY KEY,
        starred INTEGER NOT NULL,
        hidden INTEGER NOT NULL,
        note TEXT NOT NULL,
        added TEXT NOT NULL,
        removed TEXT NOT NULL
    );
INSERT INTO curation VALUES(4,0,1,'','[]','[]');
INSERT INTO curation VALUES(8,0,0,'值得常读，it''s 100% 好','[]','[]');
INSERT INTO curation VALUES(2,1,0,'','["\u5929\u6587"]','["\u5496\u5561"]');
CREATE TABLE unindexed (id INTEGER PRIMARY KEY AUTOINCREMENT, site BIGINT NOT NULL);
CREATE TABLE searchable (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        site BIGINT NOT NULL UNIQUE,
        starred INTEGER NOT NULL,
        topics TEXT NOT NULL,
        title TEXT NOT NULL,
        about TEXT NOT NULL
    );
INSERT INTO searchable VALUES(1,1,0,replace('\n摄影\n山间\n暗房\n咖啡\n旅行\n山里\n','\n',char(10)),replace('山间的暗房\nseed.test','\n',char(10)),replace('\n住在山里','\n',char(10)));
INSERT INTO searchable VALUES(5,2,1,replace('\n天文\n胶片\n日记\n摄影\n','\n',char(10)),replace('胶片日记\nfilm.test','\n',char(10)),replace('\n','\n',char(10)));
INSERT INTO searchable VALUES(6,8,0,replace('\n围棋\n摄影\n','\n',char(10)),replace('go & 围棋''s\nnew.test','\n',char(10)),replace('值得常读，it''s 100% 好\n','\n',char(10)));
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search_head','search_head',0,'CREATE VIRTUAL TABLE search_head USING fts5(terms, content = '''', detail = none, columnsize = 0, tokenize = "ascii tokenchars ''+#''")');
CREATE TABLE IF NOT EXISTS 'search_head_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_head_data VALUES(1,X'0670');
INSERT INTO search_head_data VALUES(10,X'000000020102020002010101020101');
INSERT INTO search_head_data VALUES(137438953473,X'0000010e053066696c6d020102676f04010668696464656e0301036e65770401017304020365656401010474657374010101010103e4bd8f010403e59ca8010103e5929601010403e595a10101020295a1010102029bad030403e889ba030301b4040403e6a38b0402059ca8e5b1b1010202b1b1010403e9878c01050297b4010202bdb1010101010103e688bf01020291840201010403e5bdb10101010102029785010403e8a18c010301a5020403e8aeb00202029a97010403e688bf010202a38b040103e78987020403e697a50202059a84e69a97010103e883b6020403e7898702020289ba0302028ab1030403e59bad030202a18c010202aeb0020103e9878c01020297b4010403e79a8401040705090604060a060607070605060406080506050806070905060406050605060608060605050605050605');
INSERT INTO search_head_data VALUES(274877906945,X'000000ac043031303006010466696c6d050102676f06010269740601036e6577060101730601047465737405010103e580bc060403e5be970602029bb4060403e6a38b060205a4a9e69687050202a5bd060205b8b8e8afbb060202bdb105010205be97e5b8b8060103e6918405010403e5bdb105010202968705020297a5050403e8aeb0050202a38b060103e78987050403e697a5050103e883b6050403e78987050202aeb0050202afbb0604060705050604080606050608050806080707050506050606060605');
CREATE TABLE IF NOT EXISTS 'search_head_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_head_idx VALUES(1,X'',2);
INSERT INTO search_head_idx VALUES(2,X'',2);
CREATE TABLE IF NOT EXISTS 'search_head_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_head_config VALUES('automerge',16);
INSERT INTO search_head_config VALUES('hashsize',8388608);
INSERT INTO search_head_config VALUES('version',4);
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search_whole','search_whole',0,'CREATE VIRTUAL TABLE search_whole USING fts5(terms, content = '''', detail = none, columnsize = 0, tokenize = "ascii tokenchars ''+#''")');
CREATE TABLE IF NOT EXISTS 'search_whole_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_whole_data VALUES(1,X'06812f');
INSERT INTO search_whole_data VALUES(10,X'000000020102020002010101020101');
INSERT INTO search_whole_data VALUES(137438953473,X'0000014f053066696c6d020102676f04010668696464656e0301036e65770401017304020365656401010474657374010101010103e4bd8f010403e59ca8010106e5928ce59296010403e691840301050297850103019601010403e595a10101020295a1010102029bad030403e889ba030301b4040403e6a38b0402059ca8e5b1b1010202b1b1010403e9878c01050297b4010202bdb1010101010403e5928c010403e6b6b2020103e688bf0102029184010101010403e5bdb10101010102029785010403e8a18c010301a5020403e8aeb002020298be020403e5bdb10202029a97010403e688bf010202a38b040403e5928c040202b6b2020103e78987020403e6918402050297a50202059a84e69a97010103e883b6020403e7898702020289ba030403e5928c0302028ab1030403e59bad030202a18c010202aeb0020103e9878c01020297b4010403e79a8401040705090604060a0606090705050706050604060805060508060606080905060406050605060506050606050806060506050605050605');
INSERT INTO search_whole_data VALUES(274877906945,X'000000e4043031303006010466696c6d050102676f06010269740601036e6577060101730601047465737405010103e580bc060403e5be97060205928ce6918406030196050403e595a105020295a10502029bb4060403e6a38b060205a4a9e69687050202a5bd060205b8b8e8afbb060202bdb105010403e6b6b2050205be97e5b8b8060103e6918405010403e5bdb105010202968705020297a5050403e8aeb005020298be050403e5bdb1050202a38b060403e5928c060202b6b2050103e78987050403e6918405050297a5050103e883b6050403e78987050202aeb0050202afbb060406070505060408060608040605050608050806060807070505060506050605060605060605');
CREATE TABLE IF NOT EXISTS 'search_whole_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_whole_idx VALUES(1,X'',2);
INSERT INTO search_whole_idx VALUES(2,X'',2);
CREATE TABLE IF NOT EXISTS 'search_whole_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_whole_config VALUES('automerge',16);
INSERT INTO search_whole_config VALUES('hashsize',8388608);
INSERT INTO search_whole_config VALUES('version',4);
CREATE TABLE workers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run BIGINT NOT NULL,
        seen_at DOUBLE PRECISION NOT NULL
    );
CREATE TABLE ignored (name TEXT PRIMARY KEY);
INSERT INTO ignored VALUES('spam.test');
CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        command TEXT NOT NULL,
        remaining BIGINT,
        depth INTEGER,
        pages INTEGER NOT NULL,
        refresh_days DOUBLE PRECISION NOT NULL,
        forever INTEGER NOT NULL,
        started_at DOUBLE PRECISION NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO runs VALUES(1,'fd8148fc70dd68fbd5df6ffa63d1b3dc903ada4304f54f2620791f56f62ad392',7,NULL,1,30.0,0,1798696675.2660448551,0);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO facts VALUES('rules','011edf2efefed3101574ca4602065b0eb50f968d7b4e1bc3121fa655ef6a5191');
INSERT INTO facts VALUES('pages','recorded');
INSERT INTO facts VALUES('folder','host:/crawl/output');
CREATE TABLE tickets (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        worker BIGINT NOT NULL,
        number BIGINT NOT NULL,
        server TEXT NOT NULL,
        UNIQUE (worker, number)
    );
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('workers',1);
INSERT INTO sqlite_sequence VALUES('stale_topics',58);
INSERT INTO sqlite_sequence VALUES('unindexed',14);
INSERT INTO sqlite_sequence VALUES('searchable',6);
CREATE INDEX sites_queue ON sites (turn, id, depth) WHERE state = 'queued';
CREATE INDEX sites_by_state ON sites (state, at) WHERE state <> 'queued';
CREATE INDEX sites_by_family ON sites (family, nth_in_family) WHERE family IS NOT NULL;
CREATE INDEX sites_with_reason ON sites (id) WHERE reason IS NOT NULL;
CREATE INDEX sites_wanting_browser ON sites (id) WHERE wants_browser = 1;
CREATE INDEX sites_that_moved ON sites (moved_to) WHERE moved_to IS NOT NULL;
CREATE INDEX links_by_target ON links (target, source);
CREATE INDEX filings_by_site ON filings (site);
CREATE INDEX topics_by_size ON topics (sites DESC, topic);
CREATE INDEX tickets_by_server ON tickets (server, id)
    ;
PRAGMA writable_schema=OFF;
COMMIT;
PRAGMA user_version = 2;
