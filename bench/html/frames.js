// Runs inside the page, and gives the milliseconds to load it and for its slowest responses.
const loaded = performance.now();
const canvas = document.querySelector("canvas");
const box = canvas.getBoundingClientRect();

/** The 95th percentile of a hundred events, each drawn to the last pixel. @param {(i: number) => Event} eventOf */
function timeEvents(eventOf) {
    const times = Array.from({ length: 100 }, (_, i) => {
        const start = performance.now();
        canvas.dispatchEvent(eventOf(i));
        canvas.getContext("2d").getImageData(0, 0, 1, 1);
        return performance.now() - start;
    });
    return times.sort((a, b) => a - b)[94];
}

const place = (i) => ({ clientX: box.left + 200 + 9 * i, clientY: box.top + 54 });
const hover = timeEvents((i) => new PointerEvent("pointermove", place(i)));
const zoom = timeEvents(
    (i) => new WheelEvent("wheel", { ...place(i), ctrlKey: true, deltaY: i % 50 < 25 ? -40 : 40 }),
);
const parseStart = performance.now();
JSON.parse(document.getElementById("profile").textContent);
report([loaded, performance.now() - parseStart, zoom, hover].join(" "));
