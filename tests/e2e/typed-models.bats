# A model's name is checked with the agent when it is set.
load lib/common
load lib/agents

# refused ADVICE COMMAND...
refused() {
	cp "$CLAW_HOME/settings.json" before
	run ! claw "${@:2}"
	contains "$output" "$1"
	diff <(jq 'del(.models.env, .models[].path?)' before) \
		<(jq 'del(.models.env, .models[].path?)' "$CLAW_HOME/settings.json")
	same "$(claw task list)" ''
}

# own_driver NAME MODEL...: one that only lists its models.
own_driver() {
	mkdir -p "$CLAW_HOME/drivers"
	{
		echo '#!/bin/sh'
		printf 'echo '\''{"id": "%s"}'\''\n' "${@:2}"
	} >"$CLAW_HOME/drivers/$1"
	chmod +x "$CLAW_HOME/drivers/$1"
}

@test "a misspelt model is refused wherever it is set" {
	own_driver own sonnet
	own_driver other gpt-5-codex
	configure '.models.provider = "own"'
	refused 'did you mean sonnet?' model sonet
	refused 'did you mean sonnet?' config set Models.own.Model sonet
	refused 'did you mean sonnet?' config set models.own.presets.code 'sonet high'
	refused 'did you mean sonnet?' setup --yes --no-start --channels none --provider own --model sonet
	refused 'did you mean sonnet?' task add --at 5pm --model sonet prompt
	refused 'did you mean gpt-5-codex?' task add --at 5pm --provider other --model gtp-5-codex prompt
	refused 'did you mean gpt-5-codex?' config set models.fallback own,other:gpt-5-codx
	configure '.models.own.model = "sonet"'
	run claw doctor
	contains "$output" 'did you mean sonnet?'
}

@test "an agent may take more names than it lists" {
	own_driver own sonnet gpt-5-codex
	configure '.models += {provider: "own", own: {presets: {sent: "sonnet high"}}}'
	refused 'did you mean claude-sonnet-4-5?' model claude-sonet-4-5
	refused 'did you mean sonnet?' model sonn
	refused 'did you mean sonnet?' config set models.own.model Sonnet
	refused 'one word' config set models.own.model 'sonnet high'
	same "$(claw model Sonnet)" 'own: sonnet'
	for name in sent code sonnet-9 'sonnet[1m]' qwen3-coder small; do
		same "$(claw model "$name")" "own: $name"
		claw config set models.own.model "$name"
	done
}

@test "an agent that cannot be asked refuses no name" {
	configure '.models.anthropic.path = "/nonexistent"'
	claw config set models.anthropic.model sonet
}

@test "Pi takes only a model that it lists, or a part of one" {
	use_pi
	refused 'Pi lists no model' config set models.pi.model banana
	claw config set models.pi.model Sonn
}

@test "opencode takes only a model that it lists" {
	use_opencode
	refused 'did you mean anthropic/claude-haiku-4-5' config set models.opencode.model claude-haiku-4-5
	claw config set models.opencode.model anthropic/claude-haiku-4-5
}

@test "a command is told when its message was written" {
	# shellcheck disable=SC2016 # for the agent's shell
	use_command 'echo "$CLAW_WRITTEN $(cat)"'
	same "$(record own 'in 20 minutes' '{timestamp: 1700000000000}' | claw-run-agent | jq -r .message)" \
		'1700000000 in 20 minutes'
}
