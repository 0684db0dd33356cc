import type { ComponentChildren, RefObject } from "preact";
import { Icon } from "./Icon";

interface TableDialogProps {
  title: string;
  dialogRef: RefObject<HTMLDialogElement | null>;
  rows: { header: ComponentChildren; text: string }[];
}

export function TableDialog({ title, dialogRef, rows }: TableDialogProps) {
  return (
    <dialog ref={dialogRef} class="card" aria-label={title}>
      <div class="row">
        <h2 class="grow">{title}</h2>
        <button
          type="button"
          class="borderless"
          title="Close"
          onClick={() => dialogRef.current?.close()}
        >
          <Icon name="close" />
        </button>
      </div>
      <table>
        <tbody>
          {rows.map(({ header, text }, index) => (
            <tr key={`${index} ${text}`}>
              <th scope="row">{header}</th>
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </dialog>
  );
}
