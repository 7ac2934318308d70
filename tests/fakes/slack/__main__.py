from . import Slack

Slack().main()
