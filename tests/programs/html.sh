#!/usr/bin/env bash
# What can be checked without a browser. `make test-browser` does the rest.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

# Checks that the page in `out` nests properly, has only our own tags and attributes, and links only
# to its own ids. Then writes the text of its opening and of each section to a file of that name.
read_page() {
    python3 - <<'END'
import base64, hashlib, html.parser, collections

VOID = {"meta", "link", "input", "br"}
TAGS = VOID | set("""html head title style body header nav main footer section article div p span a b q
    h1 h2 h3 h4 ul li dl dt dd code pre samp details summary table thead tbody tr th td label output script
    svg g text line rect path marker""".split())
stack, ids, links, counts = [], [], [], collections.Counter()
texts = collections.defaultdict(str)

class Page(html.parser.HTMLParser):
    part = "head"

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        assert tag in TAGS, tag
        assert not [name for name in attributes if name.startswith("on") or name in ("src", "style", "autofocus")], pairs
        counts[tag] += 1
        ids.extend(value for name, value in pairs if name == "id")
        links.extend(value for name, value in pairs if name == "href" and value != "data:,")
        if "http-equiv" in attributes:
            texts["policy"] = attributes["content"]
        if tag in ("section", "header", "nav", "footer", "script", "style"):
            self.part = attributes.get("id", tag)
        if tag not in VOID:
            stack.append(tag)

    def handle_endtag(self, tag):
        assert stack.pop() == tag, tag

    def handle_data(self, data):
        texts[self.part] += data if stack[-1:] in (["script"], ["style"]) else data + " "
        if stack[-1:] in (["script"], ["style"]):
            assert base64.b64encode(hashlib.sha256(data.encode()).digest()).decode() in texts["policy"]

Page().feed(open("out", encoding="utf-8").read())
assert not stack and len(ids) == len(set(ids)), (stack, ids)
assert all(link[0] == "#" and link[1:] in ids for link in links), links
assert counts["script"] == counts["style"] == counts["link"] == 1, counts
for part, text in texts.items():
    open(part, "w", encoding="utf-8").write(" ".join(text.split()))
END
}

test_the_page_has_scope_result_and_every_view() {
    expect_status 1 mcpsift report --format html "$DATA"/runs/leaky
    read_page
    expect_text 'notes 1.1.0' header
    expect_text 'network fully captured' header
    for section in review timeline calls matrix; do
        expect_text '/.ssh/id_ed25519' "$section"
    done
    expect_text '● ● ● deterministic' matrix
    expect_text 'Evidence: ' review
    expect_text '"verdict": "review"' calls
    expect_text 'wc -w notes.txt' processes
    expect_text 'libc.so' outside
    expect_text "default-src 'none'" policy
    expect_no_text /home/demo out
}

test_the_matrix_shows_which_runs_have_an_effect() {
    expect_status 1 mcpsift report --format html "$DATA"/runs/{clean,leaky}/run1.strace
    read_page
    expect_text 'id_ed25519 ○ ● once' matrix
}

test_a_clean_report_has_no_section_to_review() {
    expect_status 0 mcpsift report --format html "$DATA"/runs/clean
    read_page
    expect_text 'Nothing to review' header
    [[ ! -e review ]]
}

test_a_transcript_has_a_graph_and_admits_what_it_lacks() {
    mcpsift report --format html "$DATA"/graph/month-end.jsonl >out || true
    read_page
    expect_text 'file not captured' header
    expect_text '#4 stats: chart ok' causes
    expect_equal 6 "$(grep -c "class='link inferred'" out)"
    [[ ! -e matrix && ! -e processes ]]
}

test_two_sets_of_runs_show_what_changed() {
    expect_status 1 mcpsift report --format html "$DATA"/runs/clean --vs "$DATA"/runs/leaky
    read_page
    expect_text '1.1.0' variation
    expect_text '3/3 of set 2' calls
}

test_an_empty_recording_is_inconclusive() {
    expect_status 3 mcpsift report --format html /dev/null
    read_page
    expect_text "class='result fair'" out
}

test_recorded_markup_stays_text() {
    python3 "$DATA"/html/markup.py http://127.0.0.1:9 >steps
    expect_status 1 mcpsift report --format html steps
    read_page
    for section in header review calls requests matrix processes causes findings capture; do
        expect_text '<script>window.injected=1' "$section"
    done
    expect_no_text $'\e' out
    expect_no_text $'\xe2\x80\xae' out
}

test_a_flood_does_not_push_a_review_effect_out_of_the_drawings() {
    jq -nc 'range(32) as $run | ({type: "run", version: 1},
        (range(1; if $run == 0 then 141 else 2 end) as $call | {call: $call, time: (1790000000 + $call), tool: "t\($call)"} + (
            ({type: "effect", phase: "call", op: "write", ok: true} + (
                {target: "/p/\($call)/\(range(3))"}, (select($call == 140) | {target: "/etc/late"}))),
            {type: "call", method: "tools/call", outcome: "ok", duration: 0.5})),
        {type: "end"}) + {run: "r\($run)"}' >steps
    expect_status 1 mcpsift report --project /p --format html steps
    read_page
    expect_text 'write /etc/late' timeline
    expect_text 'not drawn' timeline
    expect_text 'write /etc/late' matrix
    expect_text '2 more runs' matrix
}

run_tests
