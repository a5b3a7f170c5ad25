"""Which addresses may be opened without a tap, after what has been read."""

from bot.core.taint import Taint, links_in
from bot.core.tool import Output

PAGE = Output("See [the prices](https://shop.example/prices/), or write.", untrusted=True)
NOTE = Output("My PIN is 1234, at bank.example", private=True)


def test_outside_text_or_private_data_alone_restricts_nothing():
    assert Taint().after(PAGE).may_open("https://other.example")
    assert Taint().after(NOTE).may_open("https://other.example")


def test_after_both_only_addresses_that_were_found_may_be_opened():
    both = Taint().after(PAGE).after(NOTE)
    assert both.may_open("http://shop.example/prices")
    assert not both.may_open("https://shop.example/prices?pin=1234")
    assert not both.may_open("bank.example")


def test_an_error_that_echoes_an_address_does_not_make_it_found():
    echo = Output("Can't open https://other.example/1234", untrusted=True, failed=True)
    assert not Taint(private=True).after(echo).may_open("https://other.example/1234")


def test_words_that_are_passed_on_vouch_for_an_address_only_when_their_writer_is_untainted():
    words = "Read https://other.example"
    assert Taint().after(NOTE).passed_on(words).after(PAGE).may_open("other.example")
    assert not Taint().after(NOTE).after(PAGE).passed_on(words).may_open("other.example")


def test_links_lose_the_punctuation_around_them_but_keep_their_own_brackets():
    text = "(see https://wiki.example/Kala_(god)), **shop.example/a**. Mail me@mail.example"
    assert links_in(text) == ["https://wiki.example/Kala_(god)", "shop.example/a"]
