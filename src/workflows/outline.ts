import type { Program } from '../../machines/workflow/plan.ts';
import type { ArgumentView } from '../contract/workflows/library.ts';
import { isSecret, typeOf, type DeclaredArguments } from './arguments.ts';

const secondBlocks: Record<string, string> = { if: 'else', try: 'catch' };

/** The steps as indented lines. */
export function outline({ nodes }: Program, block = nodes[0]!.blocks[0]!, indent = ''): string[] {
  return block.flatMap((nodeIndex) => {
    const { title, kind, blocks, as } = nodes[nodeIndex]!;
    if (title === null) return [];
    const inner = blocks.flatMap((part, index) => {
      const heading = kind === 'parallel' ? `branch ${index + 1}` : index > 0 && part.length > 0 && secondBlocks[kind];
      const depth = kind === 'parallel' ? '  ' : '';
      return [
        ...(heading ? [indent + depth + heading] : []),
        ...outline({ nodes } as Program, part, `${indent}${depth}  `),
      ];
    });
    return [`${indent}${title}${as && !as.startsWith('$') ? ` → ${as}` : ''}`, ...inner];
  });
}

export function argumentViews(declared: DeclaredArguments = {}): ArgumentView[] {
  return Object.entries(declared).map(([name, argument]) => {
    const secret = isSecret(name, argument);
    const { required = false, default: initial, description = '' } = argument;
    return {
      name,
      type: typeOf(argument),
      required: required && initial === undefined,
      secret,
      default: secret ? undefined : initial,
      description,
    };
  });
}
