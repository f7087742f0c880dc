checks.push(function numbersAreTheTerminals() {
    const written = (value) => [
        value,
        ...["count", "ns", "bytes", "nJ"].map((unit) => formatNumber(value, unit)),
        formatRatio(value, "GHz"),
        formatChange(value),
    ];
    expect("cases", NUMBERS.length > 500, true);
    const different = NUMBERS.filter((known) => String(written(known[0])) !== String(known));
    expect(
        "different",
        different.slice(0, 3).map((known) => [known, written(known[0])]),
        [],
    );
});

checks.push(function ticksAreRoundAndApart() {
    expect("times", linearAxis(1000000, 1000020, "ns", 2).labels, [
        "1 ms",
        "1.00001 ms",
        "1.00002 ms",
    ]);
    expect("sizes", linearAxis(0, 3.5 * 2 ** 20, "bytes").labels, [
        "0 B",
        "1 MiB",
        "2 MiB",
        "3 MiB",
    ]);
    expect("powers", logAxis([1, 20000], "count").labels, ["1", "10", "100", "1,000", "10k"]);
});
