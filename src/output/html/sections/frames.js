// The tree of a flame graph: the call paths of one scope, joined by name with those of its
// baseline.

/**
 * @typedef {"before" | "after"} Side
 * @typedef {object} StackFrame
 * @property {string} name
 * @property {string} [object]
 * @property {StackFrame} [parent]
 * @property {StackFrame[]} children
 * @property {number} depth
 * @property {number} before For one run, with its callees.
 * @property {number} after
 * @property {number} change How much it and its callees changed, rises and falls added up.
 * @property {number} sides On how many of the two it is.
 * @property {boolean} isSlight Near the size below which a graph keeps no path.
 */

/** A little over the share of the first counter below which a path stays inside its parent. */
const SLIGHT_SHARE = 1.5 / 20000;

/** @param {string} name @param {StackFrame} [parent] @returns {StackFrame} */
function newFrame(name, parent) {
    const depth = parent ? parent.depth + 1 : 0;
    const frame = {
        name,
        parent,
        children: [],
        depth,
        before: 0,
        after: 0,
        change: 0,
        sides: 0,
        isSlight: false,
    };
    parent?.children.push(frame);
    return frame;
}

/** @param {StackFrame} root @param {Graph} graph @param {string} key @param {Side} side */
function addPaths(root, { paths, functions, counters, runs }, key, side) {
    const column = counters.indexOf(key);
    const slight =
        SLIGHT_SHARE *
        sumOf(paths, ({ parent, inclusive }) => (parent === null ? inclusive[0] : 0));
    const known = new Map(
        walk([root]).map((frame) => [
            frame,
            new Map(frame.children.map((child) => [child.name, child])),
        ]),
    );
    /** @type {StackFrame[]} */
    const frames = [];
    for (const path of paths) {
        const { name, object } = functions[path.function];
        const parent = path.parent === null ? root : frames[path.parent];
        const frame = known.get(parent)?.get(name) ?? newFrame(name, parent);
        Object.assign(frame, {
            object,
            sides: frame.sides + 1,
            isSlight: path.inclusive[0] < slight,
        });
        frame[side] += path.inclusive[column] / runs;
        frames.push(frame);
    }
    root[side] = sumOf(root.children, (frame) => frame[side]);
}

/** Without its callees. @param {StackFrame} frame @param {Side} side */
function ownCount(frame, side) {
    return frame[side] - sumOf(frame.children, (child) => child[side]);
}

/** @param {string} key @param {Graph} after @param {Graph} [before] */
function framesOf(key, after, before) {
    const root = newFrame("all");
    addPaths(root, after, key, "after");
    if (!before) return root;
    addPaths(root, before, key, "before");
    for (const frame of walk([root]).reverse()) {
        // A slight path may be kept on one side only, and seem to be new or gone.
        frame.children = frame.children.filter(({ sides, isSlight }) => sides > 1 || !isSlight);
        const own = ownCount(frame, "after") - ownCount(frame, "before");
        frame.change = Math.abs(own) + sumOf(frame.children, ({ change }) => change);
    }
    return root;
}

/** The programs and libraries, the costliest first. @param {StackFrame} root */
function objectsOf(root) {
    const cost = (/** @type {StackFrame[]} */ frames) =>
        sumOf(frames, (frame) => ownCount(frame, "after"));
    return [...groupBy(walk([root]), ({ object }) => object)]
        .sort(([, a], [, b]) => cost(b) - cost(a))
        .flatMap(([object]) => object ?? []);
}
