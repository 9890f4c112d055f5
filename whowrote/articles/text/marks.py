"""Marks of form: the audit counts them and the recipe removes them, by the same patterns."""

from collections.abc import Sequence

import regex

from whowrote.articles.text.sentences import sentences, tokens

MARKDOWN = [
    (regex.compile(r"^[ \t]*(?:#{1,6}|>)[ \t]+|^[ \t]*(?:[-*_=]{3,}|```\w*)[ \t]*$", regex.M), ""),
    (regex.compile(r"^[ \t]*\*[ \t]+|•[ \t]*", regex.M), ""),
    (regex.compile(r"(?<![\w*])(\*{1,3}|__|`)(?=[^\s*])([^\n]{1,300}?)(?<=[^\s*])\1(?![\w*])"), r"\2"),
    (regex.compile(r"\[([^\]\n]{1,300})\]\((?:https?://|/|#)[^)\s]*\)"), r"\1"),
    (regex.compile(r"</?(?:p|br|b|i|em|strong|a|div|span|h[1-6])(?:\s[^<>]{0,300})?/?>"), " "),
]
CURLY_QUOTES = regex.compile("[‘’‚‛“”„‟]")
ANGLE_QUOTES = regex.compile("[«»‹›]")
LONG_DASHES = regex.compile("[–—―]|--")
ELLIPSIS = regex.compile("…")
BROKEN = regex.compile(r"[\ufffd\u200b\ufeff\xad]")
ENTITY = regex.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
ESCAPED_BREAK = regex.compile(r"(?:\\r)?\\n")
SPACED_STOP = regex.compile(r"(?<=\w) ([.,])(?!\S)")
UNSPACED_STOP = regex.compile(r"(?<=\p{Ll}{2}[.!?])(?=\p{Lu}\p{Ll}+[\s,])")
FINAL_STOP = regex.compile(r"(?<!\.)[.。]\Z")

REASONING = regex.compile(r"\A.*</(?:think|thinking|reasoning)>|\A\s*<(?:think|thinking|reasoning)>.*", regex.S)
SPECIAL_TOKEN = regex.compile(r"<\|\w{1,30}\|>|</?s>|<(?:unk|pad|eos|end_of_turn)>|\[/?INST\]")
PREAMBLE = regex.compile(
    r"""\A\s*(?:(?:sure|certainly|of\ course|absolutely|okay|selvfølgelig|naturligvis|конечно)\b[^\n.!:]{0,40}[!.,]\s*)?
    (?:here(?:['’]s|\ is|\ are)|below\ is|her\ er|вот)\b[^\n:]{0,80}?
    (?:article|text|continuation|version|story|rewrit|artikel|tekst|fortsættelse|стать|текст|продолжение)
    [^\n:.]{0,120}(?::|\.?\n)
    |\A\s*(?:sure|certainly|of\ course|selvfølgelig|конечно)!""",
    regex.I | regex.X,
)
SIGN_OFF = regex.compile(
    r"(?<=[.!?\n])\s*\(?(?:let me know if|i hope this (?:helps|article)|would you like me to|word count:)"
    r"[^\n]{0,200}\s*\Z",
    regex.I,
)
REFUSAL = regex.compile(
    r"""\A\s*(?:as\ an\ ai\b|som\ (?:en\ )?(?:ai|sprogmodel)\b|как\ (?:ии|языковая\ модель)\b
    |(?:(?:i['’]m|i\ am)\ sorry|sorry|i\ apologi[sz]e|unfortunately)?[,.]?\s*(?:but\ )?
     i(?:\ can(?:not|['’]t)|\ won['’]t|(?:['’]m|\ am)\ (?:unable|not\ able)\ to)
     \ (?:help|assist|write|continue|create|provide|generate|fulfil|comply|produce|do\ that)
    |(?:jeg\ )?beklager,?\ (?:men\ )?(?:jeg\ kan|det\ kan\ jeg)\ ikke|извините,\ (?:но\ )?я\ не\ могу)""",
    regex.I | regex.X,
)
DATELINE = regex.compile(
    r"""\A\s*(?:(?=[^\n]*\b(?:19|20)\d\d\b)[^\n]{4,40}(?<![\p{Sentence_Terminal}\s,])[^\S\n]*\n
    |(?:\p{Lu}[\p{L}.,\d ]{1,40})?\(\p{Lu}[\p{L}\ ]{1,20}\)\ ?(?:[-–—:]+)\s*
    |\p{Lu}{4}[\p{Lu}\ ]{0,25}(?:,\ \p{Lu}[\p{L}.\d\ ]{1,20})?\ ?(?:[–—]|\ -+\ )\s*)""",
    regex.X,
)
AGENCY = regex.compile(r"(?<=[.!?\"'”]\s{0,3})(?:/\p{L}[\p{L}/]{1,24}/|\(\p{Lu}\p{L}{1,12}\))\s*\Z")
FENCED = regex.compile(r"^```[\w+#-]*[^\S\n]*\n(.*?)(?:^```|\Z)", regex.M | regex.S)
TITLE = regex.compile(r"\A\s*(?:#{1,6}[ \t]+[^\n]{1,100}|\*\*[^\n*]{1,100}\*\*|Title:[^\n]{1,100})[^\S\n]*\n")
QUOTED = regex.compile(r'\A\s*["“«]([^"“”«»]*)["”»]\s*\Z')
ECHO_WORDS = 4
ECHO_SLACK = 100
"""Characters, such as those of a title, by which an echo may end later than the opening does."""
STOCK_WORDS = 2


def mend(text: str) -> str:
    """Broken characters and Markdown out, line breaks still in."""
    # Imported on use, since every command loads this module and few mend a text.
    import ftfy

    text = ftfy.fix_text(text, unescape_html=True, uncurl_quotes=False, fix_character_width=False)
    return without_markdown(ESCAPED_BREAK.sub("\n", BROKEN.sub("", text)))


def flatten(text: str) -> str:
    """One paragraph, with one kind of quote, dash and space."""
    text = with_straight_quotes(ANGLE_QUOTES.sub('"', text))
    text = " ".join(with_short_dashes(ELLIPSIS.sub("...", text)).split())
    return UNSPACED_STOP.sub(" ", SPACED_STOP.sub(r"\1", text))


def without_markdown(text: str) -> str:
    for pattern, replacement in MARKDOWN:
        text = pattern.sub(replacement, text)
    return text


def with_straight_quotes(text: str) -> str:
    import ftfy

    return ftfy.fixes.uncurl_quotes(text)


def with_short_dashes(text: str) -> str:
    return regex.sub(r" ?(?:[–—―]+|--+) ?", " - ", regex.sub(r"(?<=\d)–(?=\d)", "-", text))


def with_whole_characters(text: str) -> str:
    import ftfy

    return BROKEN.sub("", ftfy.fix_encoding(ftfy.fixes.unescape_html(text)))


def with_mended_encoding(text: str) -> str:
    import ftfy

    return BROKEN.sub("", ftfy.fix_encoding(text))


def has_markdown(text: str) -> bool:
    return any(pattern.search(text) for pattern, _ in MARKDOWN)


def has_one_case(text: str) -> bool:
    """In a script that has capitals. A Latin abbreviation in a Chinese text is no such thing."""
    return (text.islower() or text.isupper()) and 2 * len(regex.findall(r"\p{Cased}", text)) > len(text)


def is_broken(text: str) -> bool:
    import ftfy

    if ENTITY.search(text):
        return True
    return not text.isascii() and ("\ufffd" in text or ftfy.fix_encoding(text) != text)


def echo_length(text: str, headline: str) -> int:
    """How many characters at the start only repeat the headline, as a line or sentence of their own."""
    words = tokens(headline)
    if len(words) < 2 or words[-1] not in text[: 2 * len(headline) + 20].casefold():
        return 0
    repeated = r"\W*".join(map(regex.escape, words))
    found = regex.match(
        rf"\W*(?:\w+:\W*)?{repeated}[^\w\s,]*(?:(?<=[.!?:])\s|[^\S\n]*\n|(?-i: (?=\p{{Lu}})))", text, regex.I
    )
    return found.end() if found else 0


def strip_boilerplate(text: str, headlines: Sequence[str]) -> str:
    text = PREAMBLE.sub("", SPECIAL_TOKEN.sub("", REASONING.sub("", text)))
    for headline in headlines:
        text = text[echo_length(text, headline) :]
    return AGENCY.sub("", SIGN_OFF.sub("", DATELINE.sub("", text))).strip()


def stock_phrase(sentence: str) -> str:
    """A sentence's first words, with every number alike."""
    return " ".join(regex.sub(r"\d+", "0", word) for word in tokens(sentence[:80])[:STOCK_WORDS])


def strip_stock(text: str, language: str, phrases: Sequence[str]) -> str:
    """Without the sentences that start with one of the phrases."""
    unwanted = {stock_phrase(phrase) for phrase in phrases}
    return "".join(s for s in sentences(text, language) if stock_phrase(s) not in unwanted).strip() if phrases else text


def strip_chatter(text: str, headlines: Sequence[str], *, is_code: bool) -> str:
    """Without what a model says around its text. The text itself keeps its lines and their indentation."""
    if is_code:
        return without_fence(REASONING.sub("", text))
    text = SIGN_OFF.sub("", PREAMBLE.sub("", SPECIAL_TOKEN.sub("", REASONING.sub("", text))))
    for headline in headlines:
        text = text[echo_length(text, headline) :]
    return text


def without_fence(text: str) -> str:
    """The code between Markdown's fences, or before a fence that only closes it."""
    fenced = FENCED.search(text)
    if not fenced:
        return text.partition("\n```")[0]
    only_closes = fenced[0].startswith("```\n") and text.count("```") == 1 and text[: fenced.start()].strip()
    return text[: fenced.start()] if only_closes else fenced[1]


def without_echo(text: str, opening: str) -> str:
    """What follows the opening's last words, if the text repeats them about where the opening would end or before."""
    words = tokens(opening)
    if len(words) < ECHO_WORDS:
        return without_exact_echo(text, opening)
    last_words = regex.compile(r"\W*".join(map(regex.escape, words[-ECHO_WORDS:])) + r"[^\w\s]*", regex.I)
    reach = len(opening) + ECHO_SLACK
    ends = [found.end() for found in last_words.finditer(text, 0, reach + len(opening))]
    end = min(ends, key=lambda end: abs(end - len(opening)), default=0)
    return text[end:] if end <= reach else text


def without_exact_echo(text: str, opening: str) -> str:
    repeated = regex.match(r"\s*" + r"\s+".join(map(regex.escape, opening.split())) + r"(?!\w)", text)
    return text[repeated.end() :] if opening.strip() and repeated else text
