export type GraphNode = { id: string; needs: string[] }
export type Cell = { column: number; row: number }

/** With no edges there is no order to show, and a grid is easier to read than one long column. */
const GRID_COLUMNS = 3

/** A task's column is the length of its longest chain of needs; its row is the free one nearest to theirs. */
export function layOut(nodes: GraphNode[]): Map<string, Cell> {
  if (nodes.every(({ needs }) => needs.length === 0)) {
    return new Map(nodes.map(({ id }, at) => [id, { column: at % GRID_COLUMNS, row: Math.floor(at / GRID_COLUMNS) }]))
  }
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const columns = new Map<string, number>()
  const columnOf = (id: string): number => {
    if (!columns.has(id)) {
      columns.set(id, 0)
      columns.set(id, Math.max(-1, ...(byId.get(id)?.needs ?? []).map(columnOf)) + 1)
    }
    return columns.get(id) ?? 0
  }
  const groups = [...Map.groupBy(nodes, ({ id }) => columnOf(id))].sort(([a], [b]) => a - b)
  const tallest = Math.max(...groups.map(([, group]) => group.length))

  const cells = new Map<string, Cell>()
  const pull = ({ needs }: GraphNode): number =>
    needs.reduce((sum, id) => sum + (cells.get(id)?.row ?? 0), 0) / (needs.length || 1)
  for (const [column, group] of groups) {
    let free = column === 0 ? (tallest - group.length) / 2 : 0
    for (const [at, node] of group.toSorted((a, b) => pull(a) - pull(b)).entries()) {
      const row = Math.max(free, Math.min(pull(node), tallest - (group.length - at)))
      cells.set(node.id, { column, row })
      free = row + 1
    }
  }
  return cells
}
