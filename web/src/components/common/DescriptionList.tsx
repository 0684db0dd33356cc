export function DescriptionList({ entries }: { entries: [term: string, description: string][] }) {
  return (
    <dl>
      {entries.map(([term, description]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd title={description}>{description}</dd>
        </div>
      ))}
    </dl>
  );
}
