import { notifications } from "../../state/notifications";

export function Notifications() {
  return (
    <div role="status" class="notifications">
      {notifications.value.map(({ text, isError }) => (
        <p key={text} class={isError ? "card notification error" : "card notification"}>
          {text}
        </p>
      ))}
    </div>
  );
}
