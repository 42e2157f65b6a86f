"""Translating why a site was skipped or is in trouble, which the database has in English."""

import re

# A reason is made of phrases. In these, {} is a name, a date or a number.
CHINESE = {
    "a bot challenge": "人机验证",
    "a closed or suspended site": "站点已关闭或被暂停",
    "a coming-soon page": "“即将上线”页面",
    "a copy of {}": "是 {} 的副本",
    "a default server page": "服务器的默认页面",
    "a gambling site": "赌博网站",
    "a link farm": "链接农场",
    "a login page": "登录页面",
    "a maintenance page": "维护页面",
    "a notice that it has moved": "搬家通知",
    "a parked or for-sale domain": "域名已停放或待售",
    "a pornography site": "色情网站",
    "an error page": "错误页面",
    "another site now": "已变成另一个站点",
    "asked us to come back": "对方要求稍后再来",
    "asked us to come back in {} seconds": "对方要求 {} 秒后再来",
    "asks not to be listed": "对方要求不被收录",
    "bad certificate": "证书有误",
    "can't connect": "无法连接",
    "connection refused": "连接被拒绝",
    "couldn't check": "无法检查",
    "DNS lookup failed": "域名解析失败",
    "dropped by a pipeline": "被管道丢弃",
    "forbidden by robots.txt": "robots.txt 禁止抓取",
    "garbled title": "标题是乱码",
    "ignored": "已忽略",
    "it has changed, and could not be read again": "内容已改变，且无法再次读取",
    "its domain already has {} sites in the crawl": "同一域名下已有 {} 个站点",
    "its home page broke off": "首页传输中断",
    "its home page is next to empty": "首页几乎是空的",
    "no answer in {} seconds": "{} 秒内没有应答",
    "no post since {}": "自 {} 起没有新文章",
    "no title": "没有标题",
    "not a blog, and the crawl had only=blogs": "不是博客，而抓取时指定了 only=blogs",
    "not a public address": "不是公网地址",
    "not complete in {} seconds": "{} 秒内没有传完",
    "not published until it is back": "恢复之前不会发布",
    "now at {}": "已搬到 {}",
    "redirect loop": "循环跳转",
    "redirect loop through {}": "经 {} 循环跳转",
    "redirects": "跳转到别的站点",
    "redirects to {}": "跳转到 {}",
    "the connection broke off": "连接中断",
    "the old address": "旧地址",
    "the same blog as {}": "与 {} 是同一个博客",
    "timeout": "超时",
    "title too long": "标题过长",
    "TLS handshake failed": "TLS 握手失败",
    "too slow": "太慢",
    "turns crawlers away": "拒绝爬虫访问",
    "a common host": "常见的大型站点",
    "which is crawled only as a seed": "只有作为种子才会抓取",
}
_BETWEEN_PHRASES = re.compile(r"([:;] | \(|\)(?:[,:;] )?|, (?=which))")
_PATTERNS = {re.escape(english).replace(r"\{\}", r"(\S+)"): zh for english, zh in CHINESE.items()}


def translate_reason(reason: str, language: str) -> str:
    """A phrase that has no translation, such as a library's message, stays as it is."""
    if language != "zh":
        return reason
    return "".join(map(_in_chinese, _BETWEEN_PHRASES.split(reason)))


def _in_chinese(phrase: str) -> str:
    for pattern, chinese in _PATTERNS.items():
        if found := re.fullmatch(pattern, phrase):
            return chinese.format(*found.groups())
    return phrase
