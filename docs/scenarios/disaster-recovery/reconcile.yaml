vars: { mirrors: active }
