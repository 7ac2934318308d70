from service import Response


def error(word, **more):
    """Slack refuses with HTTP 200."""
    return Response(200, {"ok": False, "error": word, **more})


def require(condition, word):
    if not condition:
        raise error(word)
