// Lists that may be too long to spread into arguments.

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
    return groups;
}

/** @template T @param {T[]} items */
function distinct(items) {
    return [...new Set(items)];
}

/** @template T @param {T[]} items @param {(item: T) => number | undefined} valueOf */
function largest(items, valueOf) {
    return items.reduce((most, item) => Math.max(most, valueOf(item) ?? -Infinity), -Infinity);
}

/** @template T @param {T[]} items @param {(item: T) => number | undefined} valueOf */
function smallest(items, valueOf) {
    return items.reduce((least, item) => Math.min(least, valueOf(item) ?? Infinity), Infinity);
}

/** @template T @param {T[]} items @param {(item: T) => number | undefined} valueOf */
function sumOf(items, valueOf) {
    return items.reduce((sum, item) => sum + (valueOf(item) ?? 0), 0);
}

/** Parents first. @template {{children: T[]}} T @param {T[]} roots */
function walk(roots) {
    const order = [];
    const stack = [...roots].reverse();
    for (let node; (node = stack.pop()); ) {
        order.push(node);
        for (let i = node.children.length; i--; ) stack.push(node.children[i]);
    }
    return order;
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}
