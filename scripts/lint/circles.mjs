// Finds folders that import each other, directly or through others. An import is an edge between the two siblings at
// which its paths part, so one graph covers every level of the tree. A folder's own files count as one more sibling of
// its subfolders, written `folder/*`.

/** Returns one message for each circle, with an import that makes each of its steps. */
export function findCircles(imports) {
  const graph = folderGraph(imports);
  const circles = new Map();
  for (const folder of [...graph.keys()].sort()) {
    const circle = shortestCircle(graph, folder);
    const members = circle?.toSorted().join();
    if (circle && !circles.has(members)) circles.set(members, circle);
  }
  return [...circles.values()].map((circle) => describe(graph, circle));
}

/** Maps each folder to the folders that it imports, and each of those to the imports that lead there. */
function folderGraph(imports) {
  const graph = new Map();
  for (const entry of imports) {
    const from = siblingHolding(entry.from, entry.to);
    const to = siblingHolding(entry.to, entry.from);
    if (from === to) continue;
    if (!graph.has(from)) graph.set(from, new Map());
    const edges = graph.get(from);
    edges.set(to, [...(edges.get(to) ?? []), entry]);
  }
  return graph;
}

/** Returns the outermost folder that holds `file` and not `other`, or `folder/*` if there is none. */
function siblingHolding(file, other) {
  const folders = file.split('/').slice(0, -1);
  const otherFolders = other.split('/').slice(0, -1);
  const parting = folders.findIndex((name, depth) => name !== otherFolders[depth]);
  return (parting === -1 ? [...folders, '*'] : folders.slice(0, parting + 1)).join('/');
}

function shortestCircle(graph, start) {
  const paths = [[start]];
  const seen = new Set();
  for (const path of paths) {
    for (const next of graph.get(path.at(-1))?.keys() ?? []) {
      if (next === start) return path;
      if (!seen.has(next)) paths.push([...path, next]);
      seen.add(next);
    }
  }
  return undefined;
}

function describe(graph, circle) {
  const steps = circle.map((folder, index) => {
    const [{ from, to }, ...others] = graph.get(folder).get(circle[(index + 1) % circle.length]);
    return `  ${from} imports ${to}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
  });
  return [`Folders import each other: ${[...circle, circle[0]].join(' -> ')}`, ...steps].join('\n');
}
