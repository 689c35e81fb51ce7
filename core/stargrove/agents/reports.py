"""What a node reports, and where its result goes."""

from stargrove.agents.node_messages import REPORT, write_message
from stargrove.agents.records import Node
from stargrove.agents.star import describe
from stargrove.dialogue.insights import MAX_INSIGHT_LENGTH, insert_insight
from stargrove.dialogue.sentences import is_chinese, shortened
from stargrove.forest.episodes import record_sources
from stargrove.forest.records import select_sessions
from stargrove.store.database import Transaction

LONGEST_REPORT, QUOTED_BYTES, REASON_BYTES, HEADLINE_BYTES = 60_000, 3000, 400, 120

# In English and in Chinese, since an insight is in the language of the goal.
ENDINGS = {
    "completed": ("has completed its goal, and the check passed", "已完成目标，检查已通过"),
    "needs_review": ("has finished, and its work waits for review", "已结束，成果等待审阅"),
    "out_of_iterations": ("ran out of iterations before it was done", "轮数已用完，尚未完成"),
    "out_of_time": ("ran out of time before it was done", "时间已用完，尚未完成"),
    "out_of_money": ("ran out of money before it was done", "预算已用完，尚未完成"),
    "failed": ("has failed", "已失败"),
    "stopped": ("was stopped before it was done", "已被停止，尚未完成"),
    "killed": ("was killed before it was done", "已被强行终止，尚未完成"),
}
ENDED = ("The agent {}.", "智能体{}。")
RESULT = (
    "The agent “{name}” {ending}. It worked on the branch {branch} of {subject}.",
    "智能体“{name}”{ending}。它的工作在 {subject} 的分支 {branch} 上。",
)
LAST_REPORT = ("Its last report, in its own words:", "它的最后一份报告（原话）：")


def file_report(
    transaction: Transaction, node_id: str, text: str, *, model: str | None = None
) -> str | None:
    """Make it an episode of the repository's subject. None if it is blank, or was just said."""
    text = shortened(text.strip(), LONGEST_REPORT)
    last = last_report(transaction, node_id)
    if not text or (last and last[1] == text):
        return None
    report_id = write_message(
        transaction, node_id, text, author_id=node_id, kind=REPORT, model=model
    )
    describe(transaction, node_id)
    return report_id


def last_report(transaction: Transaction, node_id: str) -> tuple[str, str] | None:
    """Its id and its text."""
    return transaction.one(
        """SELECT id, text FROM messages CROSS JOIN episodes USING (id)
           WHERE session_id = ? AND type = ? AND state = 'sealed' ORDER BY seq DESC LIMIT 1""",
        (node_id, REPORT),
    )


def headline(transaction: Transaction, node_id: str) -> str:
    """For a commit. Only a report's first line, since history may be pushed and is never erased."""
    report = last_report(transaction, node_id)
    first_line = report[1].partition("\n")[0] if report else ""
    return shortened(first_line.strip(" #*\r"), HEADLINE_BYTES)


def note_quoted(transaction: Transaction, letter_id: str, report_id: str) -> None:
    """A letter that the app wrote from a report has its labels, and is erased with it."""
    record_sources(transaction, "letter", letter_id, [report_id])


def ending_of(node: Node, chinese: bool) -> str:
    return ENDED[chinese].format(ENDINGS[node.state][chinese])


def conclude(transaction: Transaction, node: Node) -> None:
    """For the transaction that ends a run. `node` has its ending as its state."""
    chinese = is_chinese(node.assignment.goal)
    result = RESULT[chinese].format(
        name=node.name,
        ending=ENDINGS[node.state][chinese],
        branch=node.branch,
        subject=node.subject,
    )
    left_open = "" if node.state == "completed" else ending_of(node, chinese)
    describe(transaction, node.id, left_open=left_open)
    if node.parent_id is not None:
        return
    for origin in select_sessions(transaction, "s.id = ?", (node.origin_id,)):
        lines = [result, shortened(node.reason, REASON_BYTES)]
        if report := last_report(transaction, node.id):
            lines += [LAST_REPORT[chinese], shortened(report[1], QUOTED_BYTES)]
        said = transaction.column(
            """SELECT id FROM messages CROSS JOIN episodes USING (id)
               WHERE session_id = ? AND state = 'sealed'""",
            (node.id,),
        )
        text = "\n".join(filter(None, lines))[:MAX_INSIGHT_LENGTH]
        insert_insight(transaction, origin, text, "waiting", [node.id, *said])
