import './controls.css';
import { ChevronDown } from 'lucide-react';
import { RadioGroup, Switch as RadixSwitch } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';

export function Input(props: ComponentProps<'input'>): ReactNode {
  return <input className="input" autoComplete="off" spellCheck={false} {...props} />;
}

interface ControlProps<Value> {
  label: string;
  value: Value;
  onChange(value: NoInfer<Value>): void;
  disabled?: boolean;
}

export interface Option<Value> {
  value: Value;
  name: string;
}

interface ChoiceProps<Value> extends ControlProps<Value> {
  options: readonly Option<Value>[];
}

export function Switch({ label, value, onChange, disabled }: ControlProps<boolean>): ReactNode {
  return (
    <RadixSwitch.Root
      className="switch"
      aria-label={label}
      checked={value}
      onCheckedChange={onChange}
      disabled={disabled}
    >
      <RadixSwitch.Thumb className="switch-thumb" />
    </RadixSwitch.Root>
  );
}

export function Select<Value extends string | number>(props: ChoiceProps<Value>): ReactNode {
  return (
    <span className="select">
      <select
        className="input"
        aria-label={props.label}
        value={props.value}
        disabled={props.disabled}
        onChange={({ target }) => choose(props, target.value)}
      >
        {props.options.map(({ value, name }) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

export function Segmented<Value extends string | number>(props: ChoiceProps<Value>): ReactNode {
  return (
    <RadioGroup.Root
      className="segmented"
      loop={false}
      aria-label={props.label}
      value={String(props.value)}
      disabled={props.disabled}
      onValueChange={(chosen) => choose(props, chosen)}
    >
      {props.options.map(({ value, name }) => (
        <RadioGroup.Item key={value} value={String(value)}>
          {name}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}

function choose<Value>({ options, onChange }: ChoiceProps<Value>, chosen: string): void {
  const option = options.find(({ value }) => String(value) === chosen);
  if (option) onChange(option.value);
}
