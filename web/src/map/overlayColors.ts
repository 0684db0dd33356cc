import { computed } from "@preact/signals";
import { isDarkTheme } from "../state/theme";

// Six-digit hexadecimal colors, so that an alpha byte can be appended.
export const foregroundColor = computed(() => (isDarkTheme.value ? "#f2f4f7" : "#171b21"));
export const backgroundColor = computed(() => (isDarkTheme.value ? "#101318" : "#fbfbfa"));
