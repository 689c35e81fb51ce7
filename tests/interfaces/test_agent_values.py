"""An agent's caps, as people type them."""

import pytest

from stargrove import Caps, UserError
from stargrove.interfaces.cli.agents import caps

READ = {
    caps.read_money: {
        2: ["2", "$2", "2$", "US$2", "2 USD", " 2 dollars", "2美元", "＄２", "2.00"],
        2.5: ["2.50", "$2.5", "$ 2.50", "2,50", "2,5", "２。５"],
        1000: ["$1,000", "1,000.00"],
        0: ["0"],
    },
    caps.read_duration: {
        1800: ["30m", "30 min", "30M", "30 Minutes", "1800", "0.5h", ".5h", "30分钟", "３０ｍ"],
        5400: ["1.5h", "1,5h", "1h30m", "1h 30m", "1 hour 30 minutes", "1小时30分", "1.5个小时"],
        172800: ["2d", "2 days", "2天"],
        45: ["45s", "45秒"],
    },
    caps.read_count: {12: ["12", " 12 ", "１２"]},
    caps.read_share: {0.1: ["10%", "10 %", "0.1", "0,1", "１０％"]},
}
REFUSED = {
    caps.read_money: ["", ".50", "--wait", "-1", "nan", "inf", "1e9", "€2", "2元", "0,500", "2 5"],
    caps.read_duration: ["", "-5m", "inf", "1:30", "5ms", "1h30", "1 30m", "h", "9" * 400],
    caps.read_count: ["", "-1", "2.5", "ten", "1 0", "9" * 5000],
    caps.read_share: ["", "10", "-5%", "nan"],
}


@pytest.mark.parametrize("read", READ)
def test_each_way_to_write_a_value_gives_that_value(read):
    for value, spellings in READ[read].items():
        assert {typed: read("--cap", typed) for typed in spellings} == dict.fromkeys(
            spellings, value
        )


@pytest.mark.parametrize("read", REFUSED)
def test_what_is_unclear_is_refused_by_its_options_name(read):
    for typed in REFUSED[read]:
        with pytest.raises(UserError, match=r"^--cap "):
            read("--cap", typed)


def test_a_higher_cap_on_a_step_lifts_the_iterations_but_no_total():
    assert caps.changed(Caps(), {"step_cost": 8, "step_seconds": 7200}) == Caps(
        step_cost=8, iteration_cost=8, step_seconds=7200, iteration_seconds=7200
    )
    assert caps.changed(Caps(), {"step_cost": 8, "iteration_cost": 3}).iteration_cost == 3
