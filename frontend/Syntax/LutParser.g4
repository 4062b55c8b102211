// No decision here needs more than three tokens, so parsing takes linear time. Binary operators are
// read as a flat list, which TreeBuilder.cpp groups by precedence: a chain of any length then needs
// no stack.
parser grammar LutParser;

options { tokenVocab = LutLexer; }

file : item* EOF ;

item : importItem | constant | function ;
importItem : 'import' STRING ';' ;
constant : 'const' name (':' type)? '=' expression ';' ;
function
  : ('pub' | 'lut')? 'fn' name '(' (parameter (',' parameter)* ','?)? ')' ('->' type)? block ;
parameter : binding (':' 'public'? type)? ;

name : IDENTIFIER | 'fix' | 'import' | 'int' | 'lasting' | 'lut' | 'public' | 'ufix' ;
binding : 'mut'? name | '_' | '(' binding (',' binding)* ','? ')' ;

type
  : IDENTIFIER                                              # namedType
  | ('int' | 'fix' | 'ufix') '<' bound ',' bound ','? close # numberType
  | '[' type ';' expression ']'                             # arrayType
  | '(' type (',' type)* ','? ')'                           # tupleType
  | 'lasting' type                                          # lastingType
  ;
close : '>' | JOINED_GREATER ;
// An expression without the operators that would end a type argument or a pattern.
bound : operand (arithmeticOperator operand)* ;

// A statement that ends in a block needs no ';', so several may come between two of them.
block : '{' statements (';' statements)* '}' ;
statements : (control | loop)* (let | simple)? ;
let : 'let' binding (':' type)? '=' expression ;
loop : 'for' binding 'in' expression (('..' | '..=') expression)? block ;
// As in Rust, `if`, `match` or a block at the start of a statement is the whole statement.
simple : leadingOperand (binaryOperator operand)* (assignOperator expression)? ;
leadingOperand : (prefix+ (atom | control) | atom) suffix* ('as' type)* ;
assignOperator : '=' | COMPOUND_ASSIGN | JOINED_GREATER JOINED_GREATER '=' ;

control : block | conditional | selection ;
conditional : 'if' expression block ('else' 'if' expression block)* ('else' block)? ;
// Tokens.cpp supplies the comma after the last arm.
selection : 'match' expression '{' arm* '}' ;
arm : pattern ('|' pattern)* '=>' (control ','? | simple ',') ;
pattern : '_' | bound (('..' | '..=') bound)? ;

expression : operand (binaryOperator operand)* ;
operand : prefix* (atom | control) suffix* ('as' type)* ;
prefix : '-' | '!' | '~' ;
suffix : '.' NUMBER | '[' (expression sliceEnd? | sliceEnd) ']' ;
sliceEnd : '..' expression? | '..=' expression ;
arithmeticOperator : '*' | '/' | '%' | '+' | '-' | '<<' ;
binaryOperator
  : arithmeticOperator | JOINED_GREATER '>' | '&' | '^' | '|'
  | '==' | '!=' | '<' | '<=' | '>' | JOINED_GREATER '=' | '&&' | '||'
  ;

atom
  : (NUMBER | STRING | 'true' | 'false')                                   # literal
  | name ((TYPE_OPEN type ','? close)? arguments)?                         # nameOrCall
  | '(' (expression (',' expression)* ','?)? ')'                           # parenthesized
  | '[' (loop | expression (';' expression | (',' expression)* ','?))? ']' # array
  ;
arguments : '(' (expression (',' expression)* ','?)? ')' ;
