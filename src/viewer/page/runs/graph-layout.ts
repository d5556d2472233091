export type GraphNode = { id: string; needs: string[] }
export type Cell = { column: number; row: number }

const GRID_COLUMNS = 3

/** Tasks without edges have no order to show, so they fill a grid below the others instead of one long column. */
export function layOut(nodes: GraphNode[]): Map<string, Cell> {
  const linked = new Set(nodes.flatMap(({ id, needs }) => (needs.length > 0 ? [id, ...needs] : [])))
  const cells = layOutLinked(nodes.filter(({ id }) => linked.has(id)))
  const top = Math.max(-1, ...[...cells.values()].map(({ row }) => row)) + 1
  for (const [at, { id }] of nodes.filter(({ id }) => !linked.has(id)).entries()) {
    cells.set(id, { column: at % GRID_COLUMNS, row: top + Math.floor(at / GRID_COLUMNS) })
  }
  return cells
}

/** A task's column is the length of its longest chain of needs; its row is the free one nearest to theirs. */
function layOutLinked(nodes: GraphNode[]): Map<string, Cell> {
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

/** The row nearest to an edge's ends along which it passes behind no task in the columns between them. */
export function freeRow(from: Cell, to: Cell, cells: Cell[]): number {
  const between = cells.filter(({ column }) => from.column < column && column < to.column)
  const taken = [...new Set(between.map(({ row }) => row))].sort((a, b) => a - b)
  const detour = (row: number): number => Math.abs(row - from.row) + Math.abs(row - to.row)
  const isClear = (row: number, other = Infinity): boolean => Math.abs(row - other) > 0.99
  const [nearest = from.row] = taken
    .flatMap((row, at) => [
      ...(isClear(row, taken[at + 1]) ? [row + 0.5] : []),
      ...(isClear(row, taken[at - 1]) ? [row - 0.5] : []),
    ])
    .sort((a, b) => detour(a) - detour(b))
  return nearest
}
