from django.db import transaction

from whowrote.articles.layouts import source_name
from whowrote.articles.models import Article, body_fields
from whowrote.articles.splitting import move_stories
from whowrote.articles.text.recipe import LeftOut, prepare


@transaction.atomic
def save_article(article: Article, *, leave_out: bool) -> None:
    """Save an edit, and derive its story's bodies again. The whole story follows it into its split."""
    pool = article.pool
    pool.lock()
    before = pool.articles.get(pk=article.pk)
    article.original, article.source = (
        article.original.replace("\r\n", "\n").strip(),
        source_name(article.source),
    )
    if leave_out:
        article.left_out = LeftOut.BY_HAND
    elif article.left_out == LeftOut.BY_HAND or article.original != before.original:
        article.left_out = ""
    article.save()
    if article.split != before.split:
        move_stories(pool, {article.story: article.split})
    texts = pool.articles.filter(story__in=[article.story, before.story]).texts()
    # Whether a text repeats another story's can only be seen on the whole pool, so that verdict stays.
    repeats = {text.key for text in texts if text.left_out in (LeftOut.DUPLICATE, LeftOut.COPIED)}
    for text in prepare(texts, pool.recipe, pool.language):
        if text.key not in repeats:
            pool.articles.filter(key=text.key).update(left_out=text.left_out, **body_fields(text.body))
    article.refresh_from_db()
