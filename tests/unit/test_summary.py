"""What an agent that takes a thread over is told."""

from weft_ls.review.handing_over import summarise


async def test_the_person_s_messages_outlast_any_number_of_tool_calls_but_not_a_rewind(bench):
    workspace, long = bench.workspace, "Keep the API. " * 500
    regretted = workspace.transcript.add(1, "user", "Delete everything").id
    for text in ("Add tax", long):
        workspace.transcript.add(1, "user", text)
    with workspace.cards.changing(1) as record:
        record.turn, record.rewound = 2, [(regretted, regretted)]
        for count in range(600):
            workspace.transcript.add(1, "tool", f"Read file {count} {'x' * 100}")
    told = await summarise(workspace, 1, bench.environment)
    assert "Add tax" in told and long in told and "Read file 599" in told and "left out" in told
    assert "Delete everything" not in told and "Read file 100 " not in told
