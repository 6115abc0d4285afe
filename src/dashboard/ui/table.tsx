import type { ReactNode } from 'react';
import { Ago, Elapsed } from './time.tsx';

export interface Column<Row> {
  title: string;
  /** The class of the column's heading and cells alike, so that a narrow window drops both. */
  className?: string;
  cell: (row: Row) => ReactNode;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string | number;
}

export const timeColumns: Column<{ created_at: string; ended_at: string | null }>[] = [
  { title: 'Took', className: 'wide-only figure', cell: (row) => <Elapsed from={row.created_at} to={row.ended_at} /> },
  { title: 'Created', className: 'figure muted', cell: (row) => <Ago time={row.created_at} /> },
];

export function Table<Row>({ columns, rows, keyOf }: TableProps<Row>): ReactNode {
  return (
    <table className="round-table">
      <thead>
        <tr>
          {columns.map(({ title, className }) => (
            <th key={title} className={className}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, className, cell }) => (
              <td key={title} className={className}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
