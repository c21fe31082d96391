# Reads lines that list process groups. When the input ends, kills the groups of
# the last line, and the groups that their members have started.
groups=
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0

started=$(ps -A -o pid= -o ppid= -o pgid= | awk -v groups="$groups" '
	{ parent[$1] = $2; group[$1] = $3 }
	END {
		for (n = split(groups, given); n > 0; n--) found[given[n]] = 1
		do {
			more = 0
			for (pid in parent)
				if (group[pid] > 1 && !(group[pid] in found) && (group[parent[pid]] in found)) {
					found[group[pid]] = more = 1
					print group[pid]
				}
		} while (more)
	}')
for group in $groups $started; do kill -s KILL -- "-$group"; done
exit 0
