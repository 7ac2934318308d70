# Turns what `snapshots` describes into a line for the chat. Its input is lines of tab-separated
# fields. $ARGS.named.watched is more paths that the owner's tools run, beside those listed here.

def runs_unasked:
	ascii_downcase | ltrimstr("\"") | rtrimstr("\"") | . as $path |
	test("(^|/)(" + ([
		"\\.(husky|githooks|git-hooks|circleci|buildkite|vscode|idea|devcontainer|cursor|agents|cargo|yarn)(/|$)",
		"\\.(github|gitea|forgejo)(/workflows|/actions|$)",
		"\\.(envrc|mcp\\.json|gitattributes|gitmodules|lfsconfig|npmrc|yarnrc.*|pnpmfile.*|exrc|nvim\\.lua|dir-locals\\.el)$",
		"\\.?(pre-commit-config|lefthook.*|gitlab-ci|travis|drone|azure-pipelines|bitbucket-pipelines)\\.ya?ml$",
		"(jenkinsfile|\\.?mise.*\\.toml|claude\\.md|agents\\.md)$"] | join("|")) + ")") or
	any($ARGS.named.watched | ascii_downcase | splits("\n") | select(. != ""); . as $top | "/\($path)/" | contains("/\($top)/"));

def count($noun): "\(.) \($noun)\(if . == 1 then "" else "s" end)";

def names($most):
	(.[:$most] | map("`" + (gsub("[`\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]"; "?") |
		if length > 100 then "…" + .[-99:] else . end) + "`") | join(", ")) +
	if length > $most then " and \(length - $most) more" else "" end;

def rows($kind): map(select(.[0] == $kind));

def amount($kind; $most):
	rows($kind) as $files | (first(rows($kind + "-commits")[][1] | tonumber) // 0) as $commits |
	def total($column): [$files[][$column] | tonumber? // 0] | add;
	[($files | select(length > 0) | "\(length | count("file")) (+\(total(1)) −\(total(2)))"),
		($commits | select(. > 0) | count("commit"))] | join(", ") +
	if $files == [] then "" else ": " + ($files | map(.[3:] | join(" → ")) | names($most)) end;

def beyond: [rows("beyond")[][1] | sub("^refs/heads/"; "branch ")] | select(length > 0) | names(5);

def warnings:
	([rows("all")[][3:][] | select(runs_unasked)] | select(length > 0) |
		"⚠️ Your tools may run these unasked: \(names(10))"),
	([rows("left-out")[][1]] | select(length > 0) | "Left out, as a repository of its own: \(names(3))");

def table: [inputs | split("\t")];
