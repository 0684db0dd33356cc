import { signal } from "@preact/signals";

const MAX_NOTIFICATIONS = 3;
const INFO_DURATION_MS = 3000;
const ERROR_DURATION_MS = 6000;
const DURATION_PER_CHARACTER_MS = 30;

interface Notification {
  text: string;
  isError: boolean;
}

export const notifications = signal<Notification[]>([]);

function addNotification(notification: Notification, baseDurationMs: number) {
  const others = notifications.value.filter(({ text }) => text !== notification.text);
  notifications.value = [...others, notification].slice(-MAX_NOTIFICATIONS);
  const dismiss = () => {
    notifications.value = notifications.value.filter((other) => other !== notification);
  };
  setTimeout(dismiss, baseDurationMs + DURATION_PER_CHARACTER_MS * notification.text.length);
}

export function showNotification(text: string) {
  addNotification({ text, isError: false }, INFO_DURATION_MS);
}

export function showError(text: string) {
  addNotification({ text, isError: true }, ERROR_DURATION_MS);
}

/** Run `action`. If it throws, show `prefix` and the error's message, and return undefined. */
export async function reportErrors<T>(
  action: () => Promise<T>,
  prefix = "",
): Promise<T | undefined> {
  try {
    return await action();
  } catch (error) {
    showError(`${prefix} ${(error as Error).message}`.trim());
  }
}
