"""Sellers are told from those who write about them. The pages are made up, and model-labelled."""

from hashlib import sha1

import pytest

from aggregator.crawl.links import Page
from aggregator.text.markup import parse_html
from aggregator.text.notices import skip_reason
from aggregator.text.spam import GAMBLING, LINK_FARM, PORNOGRAPHY
from aggregator.urls import parse_url
from tests.support.web import page

POSTS = '<a href="/posts/1">周末</a><a href="/posts/2">暗房</a>'
CASINO = "<p>百家乐、老虎机、捕鱼游戏、时时彩应有尽有。新会员首充送58，天天返水，出款三分钟。</p>"
PROSE = "<p>周末去山里走了走，带着一台旧相机，回来冲了两卷胶片，颜色比想象中好。</p>"


def links(*texts, host="site{n}.com", count=60):
    hosts = (host.format(n=n, junk=sha1(b"%d" % n).hexdigest()[:9]) for n in range(count))
    return "".join(f'<li><a href="http://{h}/">{texts[n % len(texts)]}</a>' for n, h in enumerate(hosts))  # fmt: skip


SPAM = [
    (GAMBLING, "太阳城娱乐城", CASINO),
    (GAMBLING, "欢迎光临", CASINO * 3),
    (GAMBLING, "开云体育(中国)官方网站-登录入口", "<p>本公司成立于2003年，主要生产各类阀门和管件。</p>" * 9),
    (GAMBLING, "線上娛樂城推薦", "<p>真人百家樂、老虎機、運彩投注，註冊送體驗金，五分鐘出款。</p>"),
    (GAMBLING, "香港六合彩开奖结果", "<p>今晚特码，一肖中特，三中三精准资料，期期必中。</p>"),
    (GAMBLING, "Lucky Star Casino", "<p>Play over 900 slots, blackjack and roulette for real money. Claim your welcome bonus and 50 free spins today. We are licensed in Malta and open all night.</p><p>Gambling can lead to addiction.</p>"),
    (GAMBLING, "GoalKing | Sports Betting", "<p>The best odds on football and tennis. Join now for a £30 free bet. Fast withdrawals. Try our sportsbook app.</p>"),
    (GAMBLING, "Situs Slot Gacor", "<p>Daftar judi slot gacor terpercaya, togel dan jackpot maxwin.</p>"),
    (GAMBLING, "博彩" * 60, CASINO),
    (GAMBLING, "小站日志", CASINO + POSTS),
    (GAMBLING, "六合彩开奖历史记录-特码精准资料", CASINO),
    (GAMBLING, "Starlight - Win Every Day", "<p>Two thousand slots, live dealer blackjack and roulette from the leading studios. New players get a welcome bonus and free spins.</p><h2>Why choose us?</h2><p>Fast payouts, and your bet history in one place.</p>" + POSTS),
    (LINK_FARM, "网址大全", POSTS + links("搬家公司", "钢管厂家", "小额贷款")),
    (PORNOGRAPHY, "国产精品一区二区_无码在线观看", "<p>请稍候</p>"),
    (PORNOGRAPHY, "夜色影院", "<nav>日本av 国产自拍 无码 人妻 三级片 成人小说</nav><p>高清在线播放，每日更新，请收藏永久地址</p>"),
    (PORNOGRAPHY, "Free Porn Videos - RedClips", "<p>Watch free HD porn, updated daily. Categories: milf, hentai, amateur, hardcore. Adults only.</p>"),
    (PORNOGRAPHY, "成人影片線上看", "<p>無碼、有碼、人妻、中文字幕，免費觀看，未滿18歲請離開。</p>"),
    (PORNOGRAPHY, "Clips", "<p>Porn: milf, anal, hentai, threesome. Most viewed. History. Filter.</p>"),
    (LINK_FARM, "首页", links("阀门厂家", "小额贷款", "钢管价格", "传奇私服", "上海天气")),
    (LINK_FARM, "Useful resources", links("buy cheap watches", "payday loans", "online casino", "plumber near me")),
    (LINK_FARM, "自动收录 - 来路即排第一", links("某某网")),
    (LINK_FARM, "新闻资讯", links("春风十里", "万水千山", host="{junk}.example.com")),
]  # fmt: skip
HONEST = [
    ("我的戒赌日记", CASINO + PROSE),
    ("那一年的百家乐", "<p>他们说注册送彩金、提款秒到账，我就下注了。百家乐、老虎机都是骗局，写下来当作教训。</p>"),
    ("老虎机与轮盘", "<p>赌场的赔率决定了期望值为负。用概率算一算百家乐的每一次下注。</p>"),
    ("澳门三日", "<p>住在威尼斯人，路过葡京，赌场里的老虎机和百家乐都没碰。</p>" + PROSE * 2),
    ("本地新闻", "<h2>警方捣毁网络赌博平台</h2><p>记者获悉，该平台以注册送彩金为饵，开设百家乐、时时彩、棋牌投注。</p>"),
    ("小王的德州扑克博客", "<p>德州扑克的下注尺度、底池赔率，以及棋牌室见闻。</p>" + POSTS),
    ("小明的博客", PROSE + f'<div style="display:none">{CASINO * 9}{links("娱乐城")}</div>'),
    ("小明的天地", PROSE * 9 + POSTS + CASINO + links("娱乐城", count=5)),
    ("色情内容识别", "<p>用模型过滤色情、偷拍和成人视频，高清图片在线播放前先审核。</p>"),
    ("电影天地", "<p>高清电影在线观看，中文字幕，每日更新。</p>"),
    ("Vue slots", "<p>Named slots, scoped slots and the default slot. I bet you will use slots. Join now.</p>"),
    ("Casino Royale", "<p>Bond plays baccarat in the book and poker in the film, and the casino is the best thing in both.</p>"),
    ("Online poker and me", "<p>I lost a year to poker, slots and every welcome bonus and free bet going. This is about recovery.</p>"),
    ("The Daily Post", "<h2>Regulator fines casino</h2><p>Free spins and a deposit bonus were sent to gambling addicts, a court heard.</p>"),
    ("Sex and the law", "<p>Research on porn, nude images and escort work, and how regulation of each has changed.</p>"),
    ("Hardcore punk zine", "<p>Naked Raygun on the tube, in HD. Hardcore shows this month, and the Sex Pistols reissue, reviewed at some length by our readers and friends.</p>"),
    ("老张的双色球", "<p>每周买两注双色球，偶尔也买大乐透。昨晚开奖又没中，哪有必中、稳赚的彩票。</p>"),
    ("Casino Nights", "<p>Ten years of baccarat and roulette. The house hands out free spins and a welcome bonus, and I go home tired.</p>"),
    ("How casino offers work", "<p>A welcome bonus looks generous, but wagering terms mean that free spins rarely become real money, because the casino sets its slots so.</p>"),
    ("棋牌服务端", "<p>这个项目实现了炸金花、德州扑克和抢庄牛牛，下注用状态机，但邀请码、提现和在线客服还没做。</p>"),
    ("Sex at Fifty", "<p>Honest talk about sex, porn and erotic fiction. Uncensored, and adults only.</p>"),
    ("404 Not Found", '<a href="https://me.com/">首页</a>' + POSTS.replace('"/', '"https://me.com/')),
    ("友情链接", links("阿明的博客", "山间小站", "Lin")),
    ("中文独立博客导航", links("某某", host="{junk}.github.io", count=300)),
    ("Tiny Webring", links("ann", "bob", host="{junk}.neocities.org")),
    ("Money blogs", links("Student Loans Blog", "The Mortgage Blog", "Frugal Fay")),
    ("My start page", links("Weather", "Mail", "Maps", "Buy tickets")),
]  # fmt: skip


@pytest.mark.parametrize(("reason", "title", "body"), SPAM, ids=[row[1][:20] for row in SPAM])
def test_spam(reason, title, body):
    assert skip_reason(parse_html(page(title, body))) == reason


@pytest.mark.parametrize(("title", "body"), HONEST, ids=[row[0] for row in HONEST])
def test_honest_pages(title, body):
    assert skip_reason(parse_html(page(title, body))) is None


def test_the_verdict_travels_with_the_page():
    casino = Page(parse_url("https://a.com/"), parse_html(page("欢迎", CASINO)))
    casino.document.passages.clear()  # so that judging it again would clear it
    assert skip_reason(casino.document) == GAMBLING


def test_a_crawl_goes_no_further(web, project):
    hidden = f'<div style="display:none">{web.anchors("planted.test")}</div>'
    web.add("a.test", {"/": page("甲", web.anchors("bet.test") + hidden)})
    web.add("bet.test", {"/": page("娱乐城", CASINO + web.anchors("farm.test") + '<a href="/links/">友链</a>')})  # fmt: skip
    web.site("planted.test")
    web.site("farm.test")
    project.crawl("a.test")
    assert set(project.sites) == {"a.test"}
    assert project.skipped == {"bet.test": GAMBLING}
    assert not web.asked("bet.test", "/links/")
