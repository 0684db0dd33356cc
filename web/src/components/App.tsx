import type { ComponentType } from "preact";
import { isExportedPage } from "../api/embedded";
import { activePanel, type PanelName } from "../state/panels";
import { MapArea } from "./map/MapArea";
import { FilterPanel } from "./panels/FilterPanel";
import { ItemPanel } from "./panels/ItemPanel";
import { LabelPanel } from "./panels/LabelPanel";
import { ListPanel } from "./panels/ListPanel";
import { MapsPanel } from "./panels/MapsPanel";
import { PlaylistPanel } from "./panels/PlaylistPanel";
import { TopBar } from "./TopBar";

const PANELS: { name: PanelName; component: ComponentType; requiresServer?: boolean }[] = [
  { name: "Item", component: ItemPanel },
  { name: "Filter", component: FilterPanel },
  { name: "List", component: ListPanel },
  { name: "Label", component: LabelPanel, requiresServer: true },
  { name: "Playlist", component: PlaylistPanel, requiresServer: true },
  { name: "Maps", component: MapsPanel, requiresServer: true },
];

export function App() {
  const panels = PANELS.filter((panel) => !(panel.requiresServer && isExportedPage()));
  const ActivePanel = panels.find(({ name }) => name === activePanel.value)?.component ?? ItemPanel;
  return (
    <>
      <TopBar />
      <MapArea />
      <aside aria-label="Panels">
        <nav>
          {panels.map(({ name }) => (
            <button
              type="button"
              key={name}
              aria-current={name === activePanel.value}
              onClick={() => (activePanel.value = name)}
            >
              {name}
            </button>
          ))}
        </nav>
        <div class="panel">
          <ActivePanel />
        </div>
      </aside>
    </>
  );
}
