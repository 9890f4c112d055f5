"""Each zero-shot formula as its paper states it, one text at a time, with nothing shared."""

import torch

ZERO_SHOT = ["binoculars", "likelihood", "log-rank", "gltr", "fast-detectgpt"]


@torch.no_grad()
def naive_statistic(name, models, tokenizer, text):
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(text, add_special_tokens=False)["input_ids"]]])
    targets = ids[0, 1:]
    logits = models[0](ids).logits[0, :-1].float()
    if name == "binoculars":
        performer = models[1](ids).logits[0, :-1].float()
        perplexity = torch.nn.functional.cross_entropy(performer, targets)
        return -float(perplexity / torch.nn.functional.cross_entropy(performer, logits.softmax(1)))
    if name == "likelihood":
        return -float(torch.nn.functional.cross_entropy(logits, targets))
    if name in ("log-rank", "gltr"):
        ranks = (logits > logits.gather(1, targets[:, None])).sum(1) + 1.0
        return float((ranks <= 10).float().mean() if name == "gltr" else -ranks.log().mean())
    log_p = logits.log_softmax(1)
    mean = (log_p.exp() * log_p).sum(1)
    variance = (log_p.exp() * (log_p - mean[:, None]) ** 2).sum(1)
    return float((log_p.gather(1, targets[:, None]).sum() - mean.sum()) / variance.sum().sqrt())
