import cytoscape, { type Core, type ElementDefinition } from "cytoscape";
import type { ColumnEdge, ColumnId, GraphEdge } from "../../src/model/pages";
import { canvasStyle, onThemeChange } from "./canvas-style";
import { columnOffset } from "./card-size";
import { curveBetween, type Port } from "./curves";
import type { Drawing } from "./drawing";
import type { Emphasis } from "./emphasis";
import { edgeId, middleOf } from "./layout/geometry";

/** Past this many edges, curves cost more than they explain. */
const MAX_CURVED_EDGES = 600;

/** Cytoscape documents this switch only as an option at start-up, but reads it for every frame. */
interface WithRenderer {
  renderer(): { textureOnViewport: boolean };
}

/** Cytoscape owns the viewport, the edges, and a block for each table, which its card covers from close up. */
export function createCanvas(container: HTMLElement): Core {
  const canvas = cytoscape({
    container,
    style: canvasStyle(),
    minZoom: 0.01,
    maxZoom: 2.5,
    autoungrabify: true,
    autounselectify: true,
    boxSelectionEnabled: false,
  });
  onThemeChange(() => canvas.style(canvasStyle()));
  return canvas;
}

export function paint(canvas: Core, drawing: Drawing, last: Drawing | undefined): void {
  const { nodes, edges, columnEdges } = drawing.scene;
  // A large drawing pans and zooms as a picture, and is drawn again when the gesture ends.
  (canvas as Core & WithRenderer).renderer().textureOnViewport = nodes.length + edges.length > MAX_CURVED_EDGES;
  canvas.batch(() => {
    if (drawing.layout !== last?.layout) {
      canvas.elements().remove();
      canvas.add([...blocks(drawing), ...edges.map((edge) => tableEdge(edge, drawing))]);
    }
    for (const { id, state, mismatch } of nodes) {
      const block = canvas.getElementById(id);
      if (block.data("state") !== state || block.data("mismatch") !== mismatch) block.data({ state, mismatch });
    }
    canvas.remove("edge.column");
    canvas.add(columnEdges.map((edge) => columnEdge(edge, drawing)));
  });
}

export function emphasise(canvas: Core, { tables, edges }: Emphasis): void {
  canvas.batch(() => {
    canvas.nodes().forEach((block) => void block.toggleClass("faded", tables?.has(block.id()) === false));
    canvas
      .edges()
      .not(".column")
      .forEach((edge) => {
        const lit = edges.has(edge.id());
        edge.toggleClass("lit", lit).toggleClass("faded", tables !== undefined && !lit);
      });
  });
}

function blocks({ layout, nodes }: Drawing): ElementDefinition[] {
  return [...layout.boxes].map(([id, box]) => ({
    data: { id, width: box.width, height: box.height, state: nodes.get(id)!.state },
    position: middleOf(box),
    pannable: true,
  }));
}

function tableEdge(edge: GraphEdge, { layout, scene, size }: Drawing): ElementDefinition {
  const data = { id: edgeId(edge), source: edge.source, target: edge.sink };
  if (scene.edges.length > MAX_CURVED_EDGES) return { data };
  const port = (id: string): Port => ({ box: layout.boxes.get(id)!, offset: size.headerHeight / 2 });
  return { data: { ...data, ...curveBetween(port(edge.source), port(edge.sink), layout.laneOf(edge)) } };
}

function columnEdge({ source, sink, traced }: ColumnEdge, { layout, nodes, size }: Drawing): ElementDefinition {
  const port = ({ table, column }: ColumnId): Port => ({
    box: layout.boxes.get(table)!,
    offset: columnOffset(nodes.get(table)!, column, size),
  });
  const lanes = layout.laneOf({ source: source.table, sink: sink.table });
  return {
    data: { source: source.table, target: sink.table, ...curveBetween(port(source), port(sink), lanes) },
    classes: traced ? "column lit" : "column",
  };
}
