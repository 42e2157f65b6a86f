import pytest

from aggregator.seeker.variables import Variables, plain_names_in


def masked(request, name="x", value="2024"):
    variables = Variables({name.lower()}, {name: value}, plain=plain_names_in(request))
    return variables.mask(f"1{value}")


@pytest.mark.parametrize(
    "request_",
    [
        {"params": [{"key": "year", "value": "${x}"}, {"key": "token", "value": "t"}]},
        {"uri": "https://a.test/?shipping=${x}&zip_code=${x}&pinyin=${x}"},
        {"params": [{"key": "keyword", "value": "${x}"}]},
        {"uri": "https://passport.test/author/${x}?key=1"},
        {"uri": "https://a.test/?token=${t}&year=${x}"},
        {"json_body": {"filter": {"years": ["${x}"]}}},
    ],
)
def test_a_short_plain_variable_leaves_the_data_alone(request_):
    assert masked(request_) == "12024"
    assert masked(request_, value="2024-05-01") == "12024-05-01"
    assert masked(request_, value="2024abcd") == "1***"


@pytest.mark.parametrize(
    "request_",
    [
        {"params": [{"key": "apiKey", "value": "${x}"}, {"key": "year", "value": "${x}"}]},
        {"uri": "https://a.test/?year=1&pwd=${x}"},
        {"uri": "https://a.test/token/${x}/list"},
        {"uri": "https://me:${x}@a.test/"},
        {"json_body": {"auth": {"id": "${x}"}}},
        {"headers": {"X-Year": "${x}"}},
        {"cookies": {"year": "${x}"}},
        {"login": {"params": [{"key": "name", "value": "${x}"}]}},
    ],
)
def test_a_variable_used_like_a_secret_is_masked(request_):
    assert masked(request_) == "1***"


@pytest.mark.parametrize(
    "name",
    ["password", "my_token", "key", "pin", "code", "userPin", "pinCode", "sms_code", "totp", "cvv"],
)
def test_a_variable_named_like_a_secret_is_masked(name):
    assert masked({"uri": f"https://a.test/?q=${{{name}}}"}, name) == "1***"
